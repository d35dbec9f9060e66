# Shared by `anyfire bench` and by the tests that count each workload's programs.
add_library(anyfire_workloads STATIC workloads.cpp)
target_include_directories(anyfire_workloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(anyfire_workloads PUBLIC af)
