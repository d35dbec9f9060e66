# Only the toolkit's headers are used here. Its libraries, and the driver, are opened at run time.
list(APPEND CMAKE_PROGRAM_PATH $ENV{CUDA_HOME}/bin /opt/cuda/bin)
find_package(CUDAToolkit 12 QUIET)

if(NOT CUDAToolkit_FOUND)
  anyfire_absent_plugin(cuda "CMake found no CUDA Toolkit 12 or later"
    "Install the CUDA Toolkit, and build AnyFire again with -DCUDAToolkit_ROOT=<its folder>")
  return()
endif()

anyfire_layer(cuda anyfire_gpu)
target_include_directories(anyfire_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
anyfire_plugin(cuda)
