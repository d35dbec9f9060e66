# anyfire_absent_plugin(<name> <reason> <fix>) makes a plugin that only says why it was not built.
function(anyfire_absent_plugin name reason fix)
  message(STATUS "The ${name} plugin will not be built: ${reason}")
  add_library(anyfire_${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.cpp)
  target_link_libraries(anyfire_${name} PUBLIC anyfire_support)
  target_compile_definitions(anyfire_${name} PRIVATE
    ABSENT_NAME="${name}" ABSENT_REASON="${reason}" ABSENT_FIX="${fix}")
  anyfire_plugin(${name})
endfunction()
