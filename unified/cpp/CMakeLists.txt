anyfire_layer(cpp anyfire_api)

# The deprecated forms are defined here, in terms of one another.
target_compile_options(anyfire_cpp PRIVATE -Wno-deprecated-declarations)
