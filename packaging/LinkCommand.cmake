# Puts the `anyfire` command on the PATH. It is the .deb's only file outside its prefix.
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/usr/bin)
file(CREATE_LINK ${CPACK_PACKAGING_INSTALL_PREFIX}/bin/anyfire
  ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/anyfire SYMBOLIC)
