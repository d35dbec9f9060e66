anyfire_backend_suite(reliability anyfire_gpu ${CMAKE_DL_LIBS})
add_test(NAME reliability COMMAND reliability_tests --gtest_filter=-*/cpu:*/opencl:*/cuda)
# The kernel cache's tests fill the disk, or die, in the middle of a write.
target_link_options(reliability_tests PRIVATE LINKER:--wrap=write)

# "faulty" has every slot that a CPU can fill; "bare" and "example" have only the required ones.
set(example ${PROJECT_SOURCE_DIR}/examples/plugin)
add_library(faulty_plugin MODULE plugin/faulty_plugin.cpp)
add_library(bare_plugin MODULE plugin/faulty_plugin.cpp)
add_library(interpreter_plugin MODULE ${example}/plugin.cpp ${example}/interpreter.cpp)
target_compile_definitions(bare_plugin PRIVATE ONLY_REQUIRED_SLOTS)
set_target_properties(faulty_plugin PROPERTIES OUTPUT_NAME affaulty)
set_target_properties(bare_plugin PROPERTIES OUTPUT_NAME afbare)
set_target_properties(interpreter_plugin PROPERTIES OUTPUT_NAME afexample)
foreach(plugin faulty_plugin bare_plugin interpreter_plugin)
  target_link_libraries(${plugin} PRIVATE anyfire_headers ${CMAKE_DL_LIBS})
  set_target_properties(${plugin} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/test_plugins)
  add_dependencies(reliability_tests ${plugin})
endforeach()
