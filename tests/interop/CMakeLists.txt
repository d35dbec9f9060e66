anyfire_test_program(interop anyfire_test_support ${CMAKE_DL_LIBS})

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_sources(interop_tests PRIVATE opencl/native_test.cpp)
  target_link_libraries(interop_tests PRIVATE OpenCL::OpenCL)
endif()

target_compile_definitions(interop_tests PRIVATE
  PEERS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/dlpack_peers.py" LIBRARY_FILE="$<TARGET_FILE:af>")
