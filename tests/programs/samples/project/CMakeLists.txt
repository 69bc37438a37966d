# A project as written for the real toolkit: it knows only `bisheng` and ASCEND_HOME_PATH.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_CXX_COMPILER bisheng)
project(two_libraries CXX)

set(toolkit $ENV{ASCEND_HOME_PATH})
include_directories(shadow ${toolkit}/include)
link_directories(${toolkit}/lib64)
add_compile_options(-O2 -std=c++17 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -Wno-macro-redefined
                    -Wno-ignored-attributes -Wno-unused-private-field)
add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)
add_link_options(-s -Wl,-z,relro -Wl,-z,now)

foreach(kind cube vec)
  add_library(${kind}_kernel SHARED kernel.cpp)
  target_compile_definitions(${kind}_kernel PRIVATE LAUNCHER=launch_${kind})
  target_compile_options(${kind}_kernel PRIVATE -xcce -Xhost-start -Xhost-end --cce-aicore-arch=dav-c220-${kind}
                         --cce-pto-enable "SHELL:-mllvm -cce-aicore-stack-size=0x8000")
  target_link_options(${kind}_kernel PRIVATE --cce-fatobj-link)
endforeach()

add_executable(program main.cpp)
target_compile_options(program PRIVATE -xc++ "SHELL:-include stdint.h")
target_link_libraries(program cube_kernel vec_kernel ascendcl runtime hcomm nnopbase tiling_api platform c_sec dl)
