# What other builds use: CMake packages, -lafcpu and its siblings, pkg-config, and the archives.
include(CMakePackageConfigHelpers)

set(lib ${PROJECT_BINARY_DIR}/lib)
set(ANYFIRE_BUILT_BACKENDS)
set(exported af anyfire_headers)

# af<backend> is libaf plus an object that makes that backend the program's default.
foreach(backend cpu opencl cuda)
  if(NOT TARGET anyfire_${backend}_plugin)
    continue()
  endif()
  list(APPEND ANYFIRE_BUILT_BACKENDS ${backend})
  list(APPEND exported af${backend})

  set(default anyfire_default_${backend})
  set(object anyfire/default_${backend}.o)
  string(TOUPPER AF_BACKEND_${backend} id)
  add_library(${default} OBJECT linked_default.c)
  target_compile_definitions(${default} PRIVATE BACKEND=${id})
  target_link_libraries(${default} PRIVATE anyfire_headers)
  set_target_properties(${default} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  add_custom_command(OUTPUT ${lib}/${object}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:${default}> ${lib}/${object}
    DEPENDS ${default} $<TARGET_OBJECTS:${default}>)

  add_library(af${backend} INTERFACE ${lib}/${object})
  target_link_libraries(af${backend} INTERFACE
    $<BUILD_INTERFACE:${lib}/${object}> $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/${object}> af)
  add_dependencies(af${backend} anyfire_plugins)
  add_library(AnyFire::af${backend} ALIAS af${backend})
  add_library(ArrayFire::af${backend} ALIAS af${backend})

  # A linker script and not a library, because bindings open any libaf<backend>.so.3 they find.
  # ldconfig looks for the words in its comment.
  file(CONFIGURE OUTPUT ${lib}/libaf${backend}.so
    CONTENT "/* GNU ld script */\nINPUT(${object} libaf.so.3)\n")
  install(FILES ${lib}/libaf${backend}.so DESTINATION lib)
  install(FILES ${lib}/${object} DESTINATION lib/anyfire)
endforeach()

# A project that builds AnyFire inside its own gets the plugins with any target that links it.
add_library(anyfire_with_plugins INTERFACE)
target_link_libraries(anyfire_with_plugins INTERFACE af)
add_dependencies(anyfire_with_plugins anyfire_plugins)
add_library(AnyFire::af ALIAS anyfire_with_plugins)
add_library(ArrayFire::af ALIAS anyfire_with_plugins)

set_target_properties(anyfire_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS ${exported} EXPORT AnyFire LIBRARY DESTINATION lib)
install(EXPORT AnyFire NAMESPACE AnyFire:: FILE AnyFireConfig.cmake DESTINATION lib/cmake/AnyFire)

get_target_property(interface_version af VERSION)
write_basic_package_version_file(AnyFireConfigVersion.cmake COMPATIBILITY SameMajorVersion)
write_basic_package_version_file(ArrayFireConfigVersion.cmake
  VERSION ${interface_version} COMPATIBILITY SameMajorVersion)
configure_file(ArrayFireConfig.cmake.in ArrayFireConfig.cmake @ONLY)
configure_file(anyfire.pc.in anyfire.pc @ONLY)

set(here ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${here}/AnyFireConfigVersion.cmake DESTINATION lib/cmake/AnyFire)
install(FILES ${here}/ArrayFireConfig.cmake ${here}/ArrayFireConfigVersion.cmake
  DESTINATION lib/cmake/ArrayFire)
install(FILES ${here}/anyfire.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/anyfire)
# The notices of libraries that are compiled in or carried, as Debian and Ubuntu file them.
foreach(package libboost-dev libcli11-dev libdlpack-dev libfmt-dev libhwy-dev libsleef-dev libtbb-dev
                libvkfft-dev libxxhash-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright
    DESTINATION share/doc/anyfire/notices RENAME ${package} OPTIONAL)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(Archives.cmake)
endif()
