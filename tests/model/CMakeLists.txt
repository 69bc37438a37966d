add_tilepod_program(slow_kernels COMPILER ${TILEPOD_TEST_COMPILER}
  KERNELS advice/plans.cpp advice/synchronisation.cpp advice/transfers.cpp costs.cpp repeats.cpp
  LIBRARIES -lgtest_main -lgtest)

add_pytests(model "SLOW_KERNELS=${CMAKE_CURRENT_BINARY_DIR}/slow_kernels;EXAMPLES=${PROJECT_BINARY_DIR}/examples")
