anyfire_layer(ops anyfire_plan)
