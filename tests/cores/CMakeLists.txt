add_tilepod_program(cores_test KERNELS cross_core_test.cpp lookup_test.cpp HOST cpu_simulator_test.cpp
  COMPILER ${TILEPOD_TEST_COMPILER} LIBRARIES -lgtest_main -lgtest)
add_test(NAME cores COMMAND ${CMAKE_CURRENT_BINARY_DIR}/cores_test)
