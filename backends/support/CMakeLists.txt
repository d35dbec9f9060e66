anyfire_layer(support anyfire_system)
