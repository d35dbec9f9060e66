anyfire_layer(runtime anyfire_loader)
