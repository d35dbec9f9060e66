# Each *_fuzzer.cpp is a program. Any compiler gives a quick seeded run, which is a test. Clang with
#     -DANYFIRE_LIBFUZZER=ON -DCMAKE_CXX_FLAGS=-fsanitize=address,undefined,fuzzer-no-link
# gives libFuzzer's instead.
option(ANYFIRE_LIBFUZZER "Link the fuzzers with libFuzzer" OFF)

if(ANYFIRE_LIBFUZZER)
  add_library(fuzz_driver OBJECT libfuzzer_driver.cpp)
  target_link_options(fuzz_driver INTERFACE -fsanitize=fuzzer)
else()
  add_library(fuzz_driver OBJECT seeded_driver.cpp)
endif()

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_driver anyfire_loader)
  add_dependencies(fuzzers ${name})
  add_test(NAME fuzz.${name} COMMAND ${name} -runs=10000)
endforeach()
target_link_libraries(array_file_fuzzer PRIVATE anyfire_ops)
target_link_libraries(kernel_cache_fuzzer PRIVATE anyfire_gpu)
