set(CMAKE_UNITY_BUILD OFF)
find_package(GTest REQUIRED)
include(GoogleTest)

set(TILEPOD_TEST_COMPILER "" CACHE STRING "The compiler of the tests' kernels; empty for the default of `tilepod cc`")
find_program(PYTEST pytest-3 REQUIRED)

# One test for each test_*.py of the current folder. Further arguments are environment settings.
function(add_pytests prefix)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    string(REPLACE test_ ${prefix}. name ${name})
    add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider --confcutdir=${PROJECT_SOURCE_DIR}/tests ${script})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "TILEPOD=$<TARGET_FILE:tilepod_cli>;PYTHONDONTWRITEBYTECODE=1;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs;${ARGN}")
  endforeach()
endfunction()

add_subdirectory(check)
add_subdirectory(cores)
add_subdirectory(simd)
add_subdirectory(instructions)
add_subdirectory(model)
add_subdirectory(ops)
add_subdirectory(programs)
add_subdirectory(testkit)
add_subdirectory(tune)
add_subdirectory(vector)
