foreach(check documented moved_prefix plugin_out_of_tree deb tarball fetch_content)
  add_test(NAME packaging_${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging_${check} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
endforeach()
