# The host side asks at run time which chip it has, so one copy serves both programs.
add_library(instruction_tests STATIC
  async_test.cpp cube_test.cpp support.cpp synchronisation_test.cpp tile_test.cpp transfer_test.cpp)
target_compile_options(instruction_tests PRIVATE -O0)
target_compile_definitions(instruction_tests PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(instruction_tests PRIVATE GTest::gtest)

foreach(arch dav-c220 dav-c310)
  string(REPLACE dav- instructions_ name ${arch})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_tilepod_program(${name} ARCH ${arch} COMPILER ${TILEPOD_TEST_COMPILER}
    CUBE kernels/cube.cpp
    VECTOR kernels/async.cpp kernels/synchronisation.cpp kernels/tiles.cpp kernels/transfers.cpp
    FLAGS -O1
    LIBRARIES -Wl,--whole-archive $<TARGET_FILE:instruction_tests> -Wl,--no-whole-archive $<TARGET_FILE:GTest::gtest>)
  add_custom_command(OUTPUT ${program} APPEND DEPENDS instruction_tests)
  add_test(NAME ${name} COMMAND ${program})
  # With a listener, transfers really pass through their tiles and blocks take turns, so no add can be lost.
  add_test(NAME ${name}_observed
    COMMAND tilepod_cli run --count-events ${program} --gtest_filter=-*DeathTest.*:*IsLost*)

  add_test(NAME ${name}_rejected
    COMMAND ${CMAKE_COMMAND} -E env TILEPOD_CXX=${TILEPOD_TEST_COMPILER}
            ${CMAKE_COMMAND} -DTILEPOD=$<TARGET_FILE:tilepod_cli> -DARCH=${arch}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_rejections.cmake)
  set_tests_properties(${name} ${name}_observed ${name}_rejected PROPERTIES TIMEOUT 300)
endforeach()
