add_tilepod_program(ascend_c_test KERNELS copies_test.asc cube_test.asc library_test.asc vector_test.asc
  LIBRARIES -lgtest_main -lgtest)
add_test(NAME ascend_c.calls COMMAND ${CMAKE_CURRENT_BINARY_DIR}/ascend_c_test)
add_test(NAME ascend_c.calls.checked COMMAND tilepod_cli check ${CMAKE_CURRENT_BINARY_DIR}/ascend_c_test)
set_tests_properties(ascend_c.calls.checked PROPERTIES PASS_REGULAR_EXPRESSION "0 errors, 0 warnings")

add_tilepod_program(ascend_c_bugs KERNELS bugs.asc)

add_pytests(ascend_c "PATTERNS=${CMAKE_CURRENT_BINARY_DIR}/ascend_c_bugs")
