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

# Without one of these headers, its work runs on the CPU plugin.
function(anyfire_opencl_library name header source)
  find_path(${name}_INCLUDE_DIRECTORY ${header})
  if(${name}_INCLUDE_DIRECTORY)
    target_include_directories(anyfire_opencl SYSTEM PRIVATE ${${name}_INCLUDE_DIRECTORY})
    set_property(SOURCE math/math.cpp APPEND PROPERTY COMPILE_DEFINITIONS ANYFIRE_HAS_${name})
  else()
    message(STATUS "The opencl plugin will be built without ${name}: found no ${header}")
    set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
endfunction()
anyfire_opencl_library(CLBLAST clblast_c.h math/clblast.cpp)
anyfire_opencl_library(VKFFT vkFFT.h math/vkfft.cpp)

# VkFFT is 30,000 lines that print kernels: optimising them takes minutes and gains nothing.
set_source_files_properties(math/vkfft.cpp PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")
