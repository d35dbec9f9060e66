# `cpack` makes a .deb and a .tar.gz. Each serves machines with and without a GPU.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME anyfire)
set(CPACK_PACKAGE_VENDOR AnyFire)
set(CPACK_PACKAGE_CONTACT "AnyFire maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Array runtime for CUDA, OpenCL and the CPU")
set(CPACK_PACKAGE_DESCRIPTION "Runs programs written for ArrayFire 3.10, from /opt/anyfire.")
set(CPACK_PACKAGE_FILE_NAME anyfire-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PerArchive.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded on first use: without one, only its functions fail.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libopenblas0, libfftw3-single3, libfftw3-double3, ocl-icd-libopencl1, libclblast1")

set(CPACK_ANYFIRE_PLUGIN_DIRECTORY ${ANYFIRE_PLUGIN_DIRECTORY})

include(CPack)
