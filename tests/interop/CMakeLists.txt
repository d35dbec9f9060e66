anyfire_backend_suite(interop)
add_test(NAME interop.host_tensors COMMAND interop_tests --gtest_filter=Dlpack.*)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_sources(interop_tests PRIVATE opencl/native_test.cpp)
  target_link_libraries(interop_tests PRIVATE OpenCL::OpenCL)
endif()

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cudart_static)
  target_sources(interop_tests PRIVATE cuda/native_test.cpp)
  target_link_libraries(interop_tests PRIVATE CUDA::cudart_static)
endif()
