find_package(fmt 8 REQUIRED)
anyfire_layer(system Threads::Threads ${CMAKE_DL_LIBS})
# Only its headers: text.cpp holds the one copy of the formatter, so that libaf needs no libfmt.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(anyfire_system SYSTEM PUBLIC ${fmt_headers})
