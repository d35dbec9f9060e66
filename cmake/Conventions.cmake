# How every target is compiled, and where it lands. The build tree has the installed tree's shape.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(WARNING "AnyFire needs GCC 12 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}. "
                  "Configure a new build folder with CC=gcc-12 CXX=g++-12.")
endif()

option(ANYFIRE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(ANYFIRE_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/anyfire)

# Contraction would let one expression give different bits on different backends.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# The SIMD loops ask for more themselves; elsewhere -O3 only makes the build longer.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # When it optimises, this release warns about any "text" + std::string (GCC bug 105329).
  add_compile_options($<$<CONFIG:Release,RelWithDebInfo>:-Wno-restrict>)
endif()
if(ANYFIRE_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)

# anyfire_layer(<name> [libraries...]) makes the current folder the target anyfire_<name>. Its headers
# are included as "<name>/x.hpp" through a link that only its dependents can see, so an include that
# points the wrong way does not compile.
function(anyfire_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(anyfire_${name} STATIC ${sources})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(anyfire_${name} PUBLIC ${view})
  target_link_libraries(anyfire_${name} PUBLIC anyfire_headers ${ARGN})
endfunction()

# anyfire_plugin(<name>) makes lib/anyfire/libaf<name>.so out of the layer of that name.
function(anyfire_plugin name)
  set(target anyfire_${name}_plugin)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/plugin.map)
  add_library(${target} MODULE $<TARGET_OBJECTS:anyfire_${name}>)
  target_link_libraries(${target} PRIVATE anyfire_${name})
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--version-script=${exports}
                                        LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME af${name}
    LIBRARY_OUTPUT_DIRECTORY ${ANYFIRE_PLUGIN_DIRECTORY}
    INSTALL_RPATH $ORIGIN
    LINK_DEPENDS ${exports})
  install(TARGETS ${target} LIBRARY DESTINATION lib/anyfire)
  add_dependencies(anyfire_plugins ${target})
endfunction()

add_custom_target(anyfire_plugins)
