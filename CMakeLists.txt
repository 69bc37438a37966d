cmake_minimum_required(VERSION 3.25)
project(tilepod VERSION 0.1.0 LANGUAGES CXX)

option(TILEPOD_TESTS "Build the tests" OFF)
option(TILEPOD_BENCHMARKS "Build the benchmarks" OFF)
option(TILEPOD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra -Werror)
else()
  add_compile_options(-O2 -g1) # a project's debug build should not make its pod slow
endif()
if(TILEPOD_SANITIZE)
  # g++ warns falsely of code that it has instrumented.
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -Wno-error)
  add_link_options(-fsanitize=address,undefined)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH $ORIGIN)
# Most of a file's time in the compiler and in clang-tidy goes to the standard headers, so files are taken in batches.
# Names in the unnamed namespaces of one folder must therefore differ.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
add_compile_options(-fno-semantic-interposition -fno-plt)
include_directories(include src)

# The build folder is laid out as an installation: `tilepod` finds lib/, include/ and share/ beside its own bin/.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/share ${PROJECT_BINARY_DIR}/share SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/site-packages SYMBOLIC)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Programs.cmake)
add_subdirectory(src)

include(cmake/AddExecutable.cmake)
set_property(GLOBAL PROPERTY TILEPOD_PROGRAM ${PROJECT_BINARY_DIR}/bin/tilepod)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  include(cmake/Install.cmake)
endif()

if(TILEPOD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TILEPOD_BENCHMARKS)
  add_subdirectory(bench)
endif()
