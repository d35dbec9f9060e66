add_library(anyfire_headers INTERFACE)
target_include_directories(anyfire_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
install(DIRECTORY ./ DESTINATION include PATTERN CMakeLists.txt EXCLUDE)
