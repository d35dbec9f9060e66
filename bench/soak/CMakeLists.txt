add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE af Threads::Threads)
add_dependencies(soak anyfire_plugins)
