anyfire_layer(cpp anyfire_api)

# The deprecated forms are defined here, in terms of one another.
target_compile_options(anyfire_cpp PRIVATE -Wno-deprecated-declarations)

# The wrappers refer to the C functions weakly, so that libaf loads with any subset of them.
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/af/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "af_err af_[a-z0-9_]+\\(" found "${text}")
  list(TRANSFORM found REPLACE "af_err (.*)\\(" "#pragma weak \\1\n")
  string(APPEND weak ${found})
endforeach()
file(CONFIGURE OUTPUT weak.h CONTENT "#include <af/internal.h>\n#include <arrayfire.h>\n${weak}")
target_compile_options(anyfire_cpp PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/weak.h)
