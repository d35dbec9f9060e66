add_executable(anyfire_probe main.cpp trial.cpp)
target_link_libraries(anyfire_probe PRIVATE anyfire_loader)
set_target_properties(anyfire_probe PROPERTIES
  OUTPUT_NAME probe
  RUNTIME_OUTPUT_DIRECTORY ${ANYFIRE_PLUGIN_DIRECTORY})
install(TARGETS anyfire_probe RUNTIME DESTINATION lib/anyfire)
add_dependencies(anyfire_plugins anyfire_probe)
