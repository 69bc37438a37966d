add_library(simd_reference STATIC reference.cpp reference_operations.cpp)

add_executable(simd_test
  convert_test.cpp copy_test.cpp dispatch_test.cpp elementwise_test.cpp exponents_test.cpp matmul_test.cpp)
target_link_libraries(simd_test PRIVATE simd_reference tilepod_simd GTest::gtest_main)
gtest_discover_tests(simd_test)
