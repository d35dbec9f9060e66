anyfire_layer(runtime anyfire_common $<TARGET_NAME_IF_EXISTS:anyfire_loader>)
