add_subdirectory(workloads)

# Like the tests, these need a library that users of AnyFire do not.
if(BUILD_TESTING)
  find_package(benchmark REQUIRED)
  add_subdirectory(operations)
  add_subdirectory(python)
  add_subdirectory(soak)
  add_subdirectory(loops)
  add_subdirectory(libraries)
endif()
