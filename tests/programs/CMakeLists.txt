# The cases stand apart from their runner, so that a backend can also compile them without a device.
file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
add_library(anyfire_program_cases STATIC ${cases})
target_include_directories(anyfire_program_cases PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(anyfire_program_cases PUBLIC anyfire_headers anyfire_system)

anyfire_test_program(programs anyfire_program_cases ${CMAKE_DL_LIBS})
# The reference interprets some hundred million values.
set_source_files_properties(reference.cpp operations.cpp cases/element.cpp PROPERTIES COMPILE_OPTIONS -O1)

function(add_programs_test name plugin)
  add_test(NAME programs.${name} COMMAND programs_tests --gtest_brief=1 ${plugin})
  set_tests_properties(programs.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${ARGN}")
endfunction()

set(cache AF_JIT_KERNEL_CACHE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/kernels)
add_programs_test(opencl opencl ${cache})
add_programs_test(cuda cuda ${cache})

# The thread counts reach each way of sharing work, however many cores the machine has.
add_programs_test(cpu cpu ANYFIRE_NUM_THREADS=7)
add_programs_test(cpu.avx2 cpu ANYFIRE_CPU_ISA=avx2 ANYFIRE_NUM_THREADS=1)
add_programs_test(cpu.baseline cpu ANYFIRE_CPU_ISA=baseline ANYFIRE_NUM_THREADS=3)

# Oclgrind simulates a GPU, and reports stray accesses and races. It is slow, so it gets a small case
# of each schedule.
find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(OCLGRIND_ICD)
  set(simulated *.stencil_3x1001 *.guards_5x301 *.gathers_3x501 *.views_41x33x5 *.transposes_1001x7
    *.transposes_5x999 *.histogram_few_bins *.compact_pairs *.reduce_f32_* *.scan_f32_1030x40_*
    *.scan_f64_601x77_* *.scan_u32_7x2001_* *.softmax_* *.recurrence_* *.nearest_centre Sort.u8)
  list(JOIN simulated : filter)
  set(vendors ${CMAKE_CURRENT_BINARY_DIR}/oclgrind)
  file(WRITE ${vendors}/oclgrind.icd "${OCLGRIND_ICD}\n")
  add_test(NAME programs.oclgrind COMMAND programs_tests --gtest_filter=${filter} opencl)
  set_tests_properties(programs.oclgrind PROPERTIES
    ENVIRONMENT "${cache};OCL_ICD_VENDORS=${vendors};OCLGRIND_DATA_RACES=1;OCLGRIND_NUM_THREADS=1"
    PASS_REGULAR_EXPRESSION "Oclgrind Simulator.*PASSED"
    FAIL_REGULAR_EXPRESSION "FAILED;data race;Invalid (read|write);divergence")
endif()
