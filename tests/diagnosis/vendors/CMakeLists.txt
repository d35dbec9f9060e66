# Stand-ins for vendors' libraries, and the tests that need them. Each backend's are left out where
# its plugin is not built.
function(anyfire_stand_in name soname layer)
  add_library(${name} MODULE ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:${layer},INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>)
  target_link_options(${name} PRIVATE LINKER:-soname,${soname})
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${ANYFIRE_FIXTURE_DIRECTORY})
  add_dependencies(diagnosis_tests ${name})
endfunction()

target_sources(diagnosis_tests PRIVATE gpu_scene.cpp)

find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  anyfire_stand_in(fake_driver libcuda.so.1 anyfire_cuda)
  anyfire_stand_in(fake_nvrtc libnvrtc.so anyfire_cuda)
  target_sources(diagnosis_tests PRIVATE cuda_driver_test.cpp cuda_runtime_test.cpp cuda_toolkit_test.cpp)
  target_compile_definitions(diagnosis_tests PRIVATE REAL_TOOLKIT="${CUDAToolkit_BIN_DIR}/..")

  add_executable(cuda_client cuda_client.cpp)
  target_include_directories(cuda_client SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(cuda_client PRIVATE af Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(cuda_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${ANYFIRE_FIXTURE_DIRECTORY})
  add_dependencies(diagnosis_tests cuda_client)
endif()

if(OPENCL_INCLUDE_DIRECTORY)
  anyfire_stand_in(fake_icd libfake-icd.so anyfire_opencl)
  target_sources(diagnosis_tests PRIVATE opencl_test.cpp)
endif()

if(CUDAToolkit_FOUND AND OPENCL_INCLUDE_DIRECTORY)
  target_sources(diagnosis_tests PRIVATE reports_test.cpp)
  set_property(SOURCE ../documentation_test.cpp DIRECTORY .. PROPERTY COMPILE_DEFINITIONS EVERY_PLUGIN_IS_BUILT)
endif()
