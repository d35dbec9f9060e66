anyfire_layer(graph anyfire_runtime)
