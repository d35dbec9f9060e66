anyfire_layer(api anyfire_ops)
