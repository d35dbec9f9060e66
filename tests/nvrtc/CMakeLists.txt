# NVRTC needs no GPU, so every machine with the toolkit checks the CUDA dialect.
if(TARGET anyfire_cuda)
  anyfire_test_program(nvrtc anyfire_cuda anyfire_program_cases)
  add_test(NAME nvrtc COMMAND nvrtc_tests --gtest_brief=1)
endif()
