find_package(nlohmann_json 3 REQUIRED)

anyfire_test_program(diagnosis anyfire_system nlohmann_json::nlohmann_json)
set(ANYFIRE_FIXTURE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/built)
target_compile_definitions(diagnosis_tests PRIVATE
  SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
  BUILD_DIRECTORY="${PROJECT_BINARY_DIR}"
  FIXTURE_DIRECTORY="${ANYFIRE_FIXTURE_DIRECTORY}"
  C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(diagnosis_tests anyfire_cli)
add_test(NAME diagnosis COMMAND diagnosis_tests)

# Each subfolder builds stand-ins into ANYFIRE_FIXTURE_DIRECTORY, and makes the tests depend on them.
anyfire_add_folders()
