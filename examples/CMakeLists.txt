# Each source file is a program that checks its own result, and so is a test on every backend.
include(${PROJECT_SOURCE_DIR}/cmake/Mpi.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  if(name MATCHES "_mpi$" AND NOT MPI_FOUND)
    message(STATUS "No MPI: leaving out the example ${name}")
    continue()
  endif()

  set(target example_${name})
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE af)
  add_dependencies(${target} anyfire_plugins)

  set(launcher "")
  if(name MATCHES "_mpi$")
    anyfire_use_mpi(${target} launcher)
  endif()
  foreach(backend cpu opencl cuda)
    add_test(NAME example.${name}.${backend}
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/run_on.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/anyfire
              ${backend} ${launcher} $<TARGET_FILE:${target}>)
    set_tests_properties(example.${name}.${backend} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
