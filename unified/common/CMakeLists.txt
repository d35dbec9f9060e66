anyfire_layer(common anyfire_system)
