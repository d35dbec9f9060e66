include(${PROJECT_SOURCE_DIR}/cmake/Mpi.cmake)
if(NOT MPI_FOUND)
  message(STATUS "No MPI: leaving out the tests of anyfire/mpi.hpp")
  return()
endif()

anyfire_test_program(mpi anyfire_test_support)
anyfire_use_mpi(mpi_tests launcher)
add_test(NAME mpi COMMAND ${launcher} $<TARGET_FILE:mpi_tests>)
