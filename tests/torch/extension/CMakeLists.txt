# As projects for the chip are written.
cmake_minimum_required(VERSION 3.18)
find_package(ASC REQUIRED)
project(extension LANGUAGES ASC CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import torch_npu; print(torch_npu.__path__[0], end='')"
  OUTPUT_VARIABLE torch_npu)

ascendc_library(kernels STATIC doubling.asc)
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)

Python3_add_library(extension MODULE extension.cpp)
target_include_directories(extension PRIVATE ${torch_npu}/include)
target_link_directories(extension PRIVATE ${torch_npu}/lib)
target_link_libraries(extension PRIVATE kernels torch_npu)
