add_tilepod_program(patterns COMPILER ${TILEPOD_TEST_COMPILER}
  KERNELS patterns/cache.cpp patterns/chip_rules.cpp patterns/memory.cpp patterns/pipes.cpp patterns/signals.cpp
    patterns/data.cpp patterns/loaded_flags.cpp patterns/vector_rules.cpp
  HOST patterns/main.cpp)

add_executable(check_test bytes_test.cpp element_flow_test.cpp racing_store_test.cpp turns_test.cpp)
target_link_libraries(check_test PRIVATE tilepod_check GTest::gtest_main)
gtest_discover_tests(check_test)

add_pytests(check "PATTERNS=${CMAKE_CURRENT_BINARY_DIR}/patterns")
