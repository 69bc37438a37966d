add_tilepod_program(limits KERNELS limits.cpp COMPILER ${TILEPOD_TEST_COMPILER})
add_pytests(release "BUILD=${PROJECT_BINARY_DIR};LIMITS=${CMAKE_CURRENT_BINARY_DIR}/limits")
