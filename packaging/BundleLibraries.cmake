# Copies the libraries that the plugins link into the plugins' private folder. The C and C++
# runtimes stay out: a process can hold only one of each, and it is the machine's.
set(folder ${CPACK_TEMPORARY_DIRECTORY}/lib/anyfire)
file(GLOB plugins ${folder}/libaf*.so)

set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins}
  RESOLVED_DEPENDENCIES_VAR libraries
  DIRECTORIES ${CPACK_ANYFIRE_LIBRARY_DIRECTORIES}
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  file(COPY_FILE ${library} ${folder}/${name})
endforeach()
