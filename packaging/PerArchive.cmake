# cpack reads this once for each kind of archive.
if(CPACK_GENERATOR STREQUAL DEB)
  # Neither the linker nor find_package(ArrayFire) looks here, so an installed ArrayFire stays first.
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/anyfire)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/LinkCommand.cmake)
else()
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake)
endif()
