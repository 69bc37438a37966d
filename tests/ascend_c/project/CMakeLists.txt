cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(scale LANGUAGES ASC CXX)

add_executable(direct direct.asc)
target_compile_options(direct PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
target_link_libraries(direct PRIVATE tiling_api platform)

set(SOC_VERSION Ascend910B1)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels STATIC scale.cpp)
ascendc_compile_definitions(kernels PRIVATE FACTOR=3)
add_executable(by_header by_header.cpp)
target_link_libraries(by_header PRIVATE kernels host_intf_pub)
