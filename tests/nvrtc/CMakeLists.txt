# NVRTC needs no GPU, so every machine with the toolkit checks the CUDA dialect.
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  anyfire_test_program(nvrtc anyfire_cuda anyfire_program_cases)
  add_test(NAME nvrtc COMMAND nvrtc_tests --gtest_brief=1)
endif()
