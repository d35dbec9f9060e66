# A plugin needs AnyFire's headers and none of its libraries:
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=<where AnyFire is installed> && cmake --build build
#     ANYFIRE_PLUGIN_PATH=$PWD/build anyfire why example
cmake_minimum_required(VERSION 3.22)
project(ExamplePlugin LANGUAGES CXX)

find_path(ANYFIRE_INCLUDE_DIR anyfire/plugin.h HINTS ../../include REQUIRED)

# The backend "example" is the file libafexample.so.
add_library(afexample MODULE plugin.cpp interpreter.cpp)
target_include_directories(afexample PRIVATE ${ANYFIRE_INCLUDE_DIR})
target_compile_features(afexample PRIVATE cxx_std_20)
set_target_properties(afexample PROPERTIES CXX_VISIBILITY_PRESET hidden)
