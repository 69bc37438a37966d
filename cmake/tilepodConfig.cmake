# find_package(tilepod) gives tilepod_add_executable, and the command as the target tilepod::tilepod.
get_filename_component(tilepod_PROGRAM "${CMAKE_CURRENT_LIST_DIR}/../../tilepod/bin/tilepod" ABSOLUTE)
set_property(GLOBAL PROPERTY TILEPOD_PROGRAM "${tilepod_PROGRAM}")
if(NOT TARGET tilepod::tilepod)
  add_executable(tilepod::tilepod IMPORTED)
  set_target_properties(tilepod::tilepod PROPERTIES IMPORTED_LOCATION "${tilepod_PROGRAM}")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/AddExecutable.cmake")
