find_package(Boost 1.74 REQUIRED)
anyfire_layer(loader anyfire_common anyfire_system)
target_include_directories(anyfire_loader SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
target_compile_definitions(anyfire_loader PRIVATE BOOST_DLL_USE_STD_FS ANYFIRE_VERSION="${PROJECT_VERSION}")

add_subdirectory(../probe probe)
