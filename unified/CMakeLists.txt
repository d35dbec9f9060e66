# Each layer may use those before it.
add_subdirectory(common)
add_subdirectory(loader)
add_subdirectory(runtime)
add_subdirectory(graph)
add_subdirectory(plan)
add_subdirectory(ops)
add_subdirectory(api)
add_subdirectory(cpp)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(af SHARED $<TARGET_OBJECTS:anyfire_api> $<TARGET_OBJECTS:anyfire_cpp>)
target_link_libraries(af PUBLIC anyfire_headers PRIVATE anyfire_api)
# Never unloaded: devices, their threads and other threads' state outlive any dlclose.
target_link_options(af PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                               LINKER:-Bsymbolic-functions)
set_target_properties(af PROPERTIES VERSION 3.10.0 SOVERSION 3 LINK_DEPENDS ${exports})
