find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(anyfire_cli ${sources})
target_link_libraries(anyfire_cli PRIVATE af anyfire_workloads CLI11::CLI11 nlohmann_json::nlohmann_json
                                          Threads::Threads)
set_target_properties(anyfire_cli PROPERTIES OUTPUT_NAME anyfire INSTALL_RPATH $ORIGIN/../lib)
add_dependencies(anyfire_cli anyfire_plugins)
install(TARGETS anyfire_cli RUNTIME DESTINATION bin)
