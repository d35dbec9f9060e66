cmake_minimum_required(VERSION 3.22)
project(AnyFire VERSION 0.1.1 LANGUAGES C CXX)

include(cmake/Conventions.cmake)
include(cmake/Folders.cmake)

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})

add_subdirectory(include)
add_subdirectory(system)
add_subdirectory(unified)
add_subdirectory(backends)
add_subdirectory(bench)
add_subdirectory(cli)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
