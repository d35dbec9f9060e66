find_package(Python3 3.8 REQUIRED)
add_test(NAME docs_samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_samples.py
          ${PROJECT_SOURCE_DIR} $<TARGET_FILE:af> ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
