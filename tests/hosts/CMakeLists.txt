add_tilepod_program(remote COMPILER ${TILEPOD_TEST_COMPILER} KERNELS instructions.cpp endings.cpp sums.cpp)

add_executable(network_test network_test.cpp)
target_link_libraries(network_test PRIVATE tilepod_fabric GTest::gtest_main)
set_target_properties(network_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}) # as the runtime
add_dependencies(network_test tilepod_ucx)
gtest_discover_tests(network_test)

add_pytests(hosts "REMOTE=${CMAKE_CURRENT_BINARY_DIR}/remote;EXAMPLES=${PROJECT_BINARY_DIR}/examples")
