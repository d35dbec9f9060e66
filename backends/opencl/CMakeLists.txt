# Only the headers are used here. Vendors' drivers are opened at run time.
find_path(OPENCL_INCLUDE_DIRECTORY CL/cl_icd.h)

if(NOT OPENCL_INCLUDE_DIRECTORY)
  anyfire_absent_plugin(opencl "CMake found no OpenCL headers"
    "Install opencl-c-headers, and build AnyFire again")
  return()
endif()

anyfire_layer(opencl anyfire_gpu)
target_include_directories(anyfire_opencl SYSTEM PUBLIC ${OPENCL_INCLUDE_DIRECTORY})
target_compile_definitions(anyfire_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
anyfire_plugin(opencl)
