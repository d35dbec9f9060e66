find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_executable(loops_bench main.cpp loops.cpp)
  target_include_directories(loops_bench PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(loops_bench PRIVATE af OpenMP::OpenMP_CXX)
  set_source_files_properties(loops.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
endif()

add_executable(startup_bench startup.cpp)
target_link_libraries(startup_bench PRIVATE af)
