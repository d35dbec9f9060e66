file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(anyfire_test_support STATIC ${sources})
target_include_directories(anyfire_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(anyfire_test_support PUBLIC af GTest::gtest)
