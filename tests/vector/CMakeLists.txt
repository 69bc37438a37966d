# The models ask at run time which chip they have, so one copy serves both programs.
add_library(vector_tests STATIC
  arithmetic_models.cpp movement_models.cpp observation.cpp scene.cpp sorting_models.cpp vector_test.cpp)
target_compile_options(vector_tests PRIVATE -O0)
target_link_libraries(vector_tests PRIVATE GTest::gtest)

set(libraries vector_tests simd_reference tilepod_events tilepod_fabric tilepod_simd fmt::fmt GTest::gtest)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE library_files)

foreach(arch dav-c220 dav-c310)
  string(REPLACE dav- vector_ name ${arch})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_tilepod_program(${name} ARCH ${arch} COMPILER ${TILEPOD_TEST_COMPILER}
    VECTOR variants.cpp KERNELS programs.cpp FLAGS -O0 LIBRARIES ${library_files})
  add_custom_command(OUTPUT ${program} APPEND DEPENDS ${library_files})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

add_test(NAME vector_refusals
  COMMAND ${CMAKE_COMMAND} -E env TILEPOD_CXX=${TILEPOD_TEST_COMPILER}
          ${CMAKE_COMMAND} -DTILEPOD=$<TARGET_FILE:tilepod_cli> -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_refusals.cmake)
