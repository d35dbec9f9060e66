anyfire_layer(plan anyfire_graph)
