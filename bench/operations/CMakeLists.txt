add_executable(operations_bench main.cpp operations.cpp)
target_include_directories(operations_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(operations_bench PRIVATE af benchmark::benchmark)
