# Both bindings are the module `arrayfire`, so each has an environment of its own.
function(anyfire_python_test name environment requirements)
  add_test(NAME python.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_with.sh ${CMAKE_CURRENT_BINARY_DIR}/${environment}
            ${requirements} ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT AF_PATH=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 RESOURCE_LOCK ${environment})
endfunction()

set(classic "arrayfire==3.8.0 numpy")
anyfire_python_test(arrayfire classic ${classic} bindings_test.py Arrayfire)
anyfire_python_test(dlpack_numpy classic ${classic} dlpack_peers.py numpy)
anyfire_python_test(arrayfire_py array_api "arrayfire-py==0.1.0" bindings_test.py ArrayfirePy)
