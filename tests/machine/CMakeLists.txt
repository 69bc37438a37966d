add_tilepod_program(machine_test KERNELS copies_test.cpp cube_test.cpp deferred_loads_test.cpp vector_test.cpp
  COMPILER ${TILEPOD_TEST_COMPILER} FLAGS -O1 LIBRARIES -lgtest_main -lgtest)
add_test(NAME machine COMMAND ${CMAKE_CURRENT_BINARY_DIR}/machine_test)

add_tilepod_program(machine_950_test KERNELS a5_test.cpp ARCH dav-c310
  COMPILER ${TILEPOD_TEST_COMPILER} FLAGS -O1 LIBRARIES -lgtest_main -lgtest)
add_test(NAME machine.950 COMMAND ${CMAKE_CURRENT_BINARY_DIR}/machine_950_test)
add_test(NAME machine.950.checked COMMAND tilepod_cli check --chip 950 ${CMAKE_CURRENT_BINARY_DIR}/machine_950_test)
