# libFuzzer on the parsers that are our own. `make fuzz` builds this project with clang, and runs each for SECONDS.
cmake_minimum_required(VERSION 3.25)
project(tilepod_fuzz LANGUAGES CXX)
enable_testing()
find_package(fmt REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
get_filename_component(root ../.. ABSOLUTE)
include_directories(${root}/include ${root}/src)
add_compile_options(-O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(add_fuzzer name)
  list(TRANSFORM ARGN REPLACE ".+" "${root}/src/\\0.cpp")
  add_executable(${name} ${name}.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/corpus/${name})
  add_test(NAME ${name} COMMAND ${name} -max_total_time=${SECONDS} -timeout=5 -max_len=4096 -verbosity=0 -print_funcs=0
    -print_final_stats=1
    corpus/${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endfunction()

add_fuzzer(launch_rewriter toolchain/kernel_declaration toolchain/kernel_parameters toolchain/launch_rewriter
  toolchain/rewriter toolchain/source_editor toolchain/tokenizer)
add_fuzzer(alias_reader toolchain/tokenizer tune/alias_file tune/alias_values tune/catlass tune/catlass_file
  tune/problem types/type)
add_fuzzer(npy_header testkit/element testkit/npy types/type)
