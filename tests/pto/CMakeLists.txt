set(common kernels/pipes.cpp kernels/products.cpp kernels/tables.cpp)
add_tilepod_program(pto_910 COMPILER ${TILEPOD_TEST_COMPILER} KERNELS ${common} HOST kernels/main.cpp FLAGS -O0)
add_tilepod_program(pto_950 ARCH dav-c310 COMPILER ${TILEPOD_TEST_COMPILER}
  KERNELS ${common} kernels/small_floats.cpp HOST kernels/main.cpp FLAGS -O0)
add_tilepod_program(pto_automatic COMPILER ${TILEPOD_TEST_COMPILER}
  KERNELS kernels/automatic.cpp HOST kernels/main.cpp FLAGS -O0 --cce-pto-auto-enable)

add_pytests(pto "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs:${PROJECT_BINARY_DIR}/python")
