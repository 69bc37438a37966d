# find_package(ASC) makes ASC a language that `tilepod cc` compiles.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
if(NOT COMMAND ascendc_library)
  include("${CMAKE_CURRENT_LIST_DIR}/ascendc.cmake")
  set_property(GLOBAL PROPERTY ASCENDC_AS_LANGUAGE ON)
endif()

# conda keeps PyTorch's headers in the environment's include folder, which TORCH_INCLUDE_DIRS leaves to its compilers.
find_program(ASC_PYTHON NAMES ${Python3_EXECUTABLE} ${Python_EXECUTABLE} python3)
mark_as_advanced(ASC_PYTHON)
get_filename_component(asc_python_headers "${ASC_PYTHON}/../../include" ABSOLUTE)
if(EXISTS "${asc_python_headers}/ATen/ATen.h")
  add_compile_options("-idirafter${asc_python_headers}")
endif()
