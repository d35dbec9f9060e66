find_package(GTest REQUIRED)

# Tests spend their time in the library, and compile several times faster unoptimised.
add_compile_options(-O0)

# anyfire_test_program(<name> [libraries...]) makes the current folder's sources <name>_tests.
function(anyfire_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main ${ARGN})
  add_dependencies(${name}_tests anyfire_plugins)
endfunction()

# anyfire_backend_suite(<name> [libraries...]) is a test program on the EveryBackend fixture, run
# once for each backend.
function(anyfire_backend_suite name)
  anyfire_test_program(${name} anyfire_test_support ${ARGN})
  foreach(backend cpu opencl cuda)
    add_test(NAME ${name}.${backend} COMMAND ${name}_tests --gtest_filter=*/${backend})
    set_tests_properties(${name}.${backend} PROPERTIES
      SKIP_REGULAR_EXPRESSION "\\[  PASSED  \\] 0 tests\\.\n\\[  SKIPPED")
  endforeach()
endfunction()

anyfire_add_folders()
