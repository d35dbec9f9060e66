# The table of entry points is read from the public headers, so a new function is covered at once.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/af/*.h
                                    ${PROJECT_SOURCE_DIR}/include/anyfire/*.h)
list(FILTER headers EXCLUDE REGEX "/(cuda|opencl)\\.h$")  # these need their vendor's headers
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})

set(includes "")
set(rows "")
foreach(header ${headers})
  string(APPEND includes "#include \"${header}\"\n")
  file(READ ${header} text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  set(declaration "AFAPI af_err ([a-z0-9_]+)\\( ?([^)]*)\\)")
  string(REGEX MATCHALL "${declaration}" found "${text}")
  foreach(one ${found})
    string(REGEX REPLACE "${declaration}" "ENTRY_POINT(\\1, \"\\2\")\n" row "${one}")
    string(APPEND rows "${row}")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT public_headers.inc CONTENT "${includes}")
file(CONFIGURE OUTPUT entry_points.inc CONTENT "${rows}")

anyfire_test_program(bad_input af)
target_include_directories(bad_input_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(bad_input_tests PRIVATE -Wno-deprecated-declarations)
add_test(NAME bad_input COMMAND bad_input_tests)
