# The SIMD layer and its tests alone, for another processor. They need only headers and GoogleTest's source.
cmake_minimum_required(VERSION 3.25)
project(tilepod_simd_cross LANGUAGES C CXX)

set(root ${PROJECT_SOURCE_DIR}/../../..)
set(CMAKE_CXX_STANDARD 20)
set(BUILD_GMOCK OFF)
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)

add_compile_options(-O2 -Wall -Wextra -Werror)
include_directories(${root}/include ${root}/src)
enable_testing()
include(GoogleTest)
add_subdirectory(${root}/src/simd simd)
add_subdirectory(${root}/tests/simd tests)
