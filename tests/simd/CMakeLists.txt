add_executable(simd_test
  convert_test.cpp copy_test.cpp dispatch_test.cpp elementwise_test.cpp matmul_test.cpp reference.cpp)
target_link_libraries(simd_test PRIVATE tilepod_simd GTest::gtest_main)
gtest_discover_tests(simd_test)
