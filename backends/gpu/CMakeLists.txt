anyfire_layer(gpu anyfire_support)
find_path(XXHASH_INCLUDE_DIRECTORY xxhash.h REQUIRED)
target_include_directories(anyfire_gpu SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRECTORY})
