# Copies the libraries that the plugins link, and those of CPACK_ANYFIRE_OPTIONAL_LIBRARIES, into
# the plugins' private folder. The C and C++ runtimes and the OpenCL loader stay out: a process can
# hold only one of each, and it is the machine's.
set(folder ${CPACK_TEMPORARY_DIRECTORY}/lib/anyfire)
# In the build tree, their RPATH still leads to the very libraries that they were linked with.
file(GLOB plugins ${CPACK_ANYFIRE_PLUGIN_DIRECTORY}/libaf*.so)

set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} ${CPACK_ANYFIRE_OPTIONAL_LIBRARIES}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|OpenCL)\\.so")

foreach(library IN LISTS libraries CPACK_ANYFIRE_OPTIONAL_LIBRARIES)
  get_filename_component(name ${library} NAME)
  execute_process(COMMAND strip -o ${folder}/${name} ${library} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
