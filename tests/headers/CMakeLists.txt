# Each public header must compile alone, and twice over, in the oldest C and C++ that we accept.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/include/af/*)
# These two include their vendor's headers.
list(REMOVE_ITEM headers af/cuda.h af/opencl.h)

set(check ${CMAKE_CURRENT_SOURCE_DIR}/stand_alone.sh ${PROJECT_SOURCE_DIR}/include)
add_test(NAME headers_as_c99 COMMAND ${check} ${CMAKE_C_COMPILER} c c99 ${headers})
add_test(NAME headers_as_cxx11 COMMAND ${check} ${CMAKE_CXX_COMPILER} c++ c++11 ${headers})
