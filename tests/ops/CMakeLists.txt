add_tilepod_program(ops_test
  KERNELS all_to_all_v_test.cpp collectives_test.cpp faults_test.cpp fused_test.cpp gemm_test.cpp grouped_gemm_test.cpp
    harness_test.cpp hccl_test.cpp moe_test.cpp parts_test.cpp
  COMPILER ${TILEPOD_TEST_COMPILER} FLAGS --strict LIBRARIES -lgmock -lgtest_main -lgtest)
add_test(NAME ops COMMAND ${CMAKE_CURRENT_BINARY_DIR}/ops_test)
add_test(NAME ops.checked COMMAND tilepod_cli check --suppress ${CMAKE_CURRENT_SOURCE_DIR}/on_purpose.txt
  ${CMAKE_CURRENT_BINARY_DIR}/ops_test --gtest_filter=-Faults*)

add_tilepod_program(ops_950_test KERNELS fused_test.cpp moe_test.cpp ARCH dav-c310
  COMPILER ${TILEPOD_TEST_COMPILER} FLAGS --strict LIBRARIES -lgmock -lgtest_main -lgtest)
add_test(NAME ops.950 COMMAND ${CMAKE_CURRENT_BINARY_DIR}/ops_950_test)

add_tilepod_program(random_run KERNELS random_run.cpp COMPILER ${TILEPOD_TEST_COMPILER} FLAGS --strict LIBRARIES -lgtest)
add_pytests(ops "RANDOM_RUN=${CMAKE_CURRENT_BINARY_DIR}/random_run")
