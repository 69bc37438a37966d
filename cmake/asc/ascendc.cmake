# ascendc_library() and its kin: libraries of kernels, with a header aclrtlaunch_<kernel>.h for each.
get_filename_component(ascendc_toolkit "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ascendc_toolkit "${ascendc_toolkit}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY ASCENDC_TOOLKIT "${ascendc_toolkit}")
include(GNUInstallDirs)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE)
  target_include_directories(host_intf_pub INTERFACE "${ascendc_toolkit}/include")
  target_link_directories(host_intf_pub INTERFACE "${ascendc_toolkit}/lib64")
  target_link_libraries(host_intf_pub INTERFACE ascendcl)
endif()

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "")
  get_property(toolkit GLOBAL PROPERTY ASCENDC_TOOLKIT)
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.objects")
  file(MAKE_DIRECTORY "${headers}" "${folder}")
  set(flags -fPIC --launch-headers "${headers}")
  if(SOC_VERSION)
    list(APPEND flags "--npu-soc=${SOC_VERSION}")
  endif()

  set(objects)
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source "${file}" ABSOLUTE)
    list(LENGTH objects number)
    set(object "${folder}/${number}.o")
    add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d" COMMAND_EXPAND_LISTS VERBATIM
      COMMENT "Building Ascend C object ${file}"
      COMMAND "${toolkit}/bin/bisheng" ${flags} "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},ASCENDC_FLAGS>>"
              -MD -MT "${object}" -MF "${object}.d" -c -xasc "${source}" -o "${object}")
    list(APPEND objects "${object}")
  endforeach()

  if(arg_SHARED)
    add_library(${target} SHARED ${objects})
  else()
    add_library(${target} STATIC ${objects})
  endif()
  # Whoever includes a header waits for this.
  add_custom_target(${target}_kernels DEPENDS ${objects})
  add_dependencies(${target} ${target}_kernels)
  target_include_directories(${target} INTERFACE "${headers}" "${toolkit}/include")
  # By properties, which leaves the project free to use target_link_libraries with or without keywords.
  set(runtime "${toolkit}/lib64/libascendc_runtime.so")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX LINK_LIBRARIES "${runtime}"
    INTERFACE_LINK_LIBRARIES "${runtime}")
  install(TARGETS ${target})
  install(DIRECTORY "${headers}" TYPE INCLUDE)
endfunction()

function(ascendc_compile_options target)
  list(REMOVE_ITEM ARGN PRIVATE)
  list(TRANSFORM ARGN REPLACE "^SHELL:(.*) (.*)" "\\1;\\2")
  set_property(TARGET ${target} APPEND PROPERTY ASCENDC_FLAGS ${ARGN})
endfunction()

function(ascendc_compile_definitions target)
  list(REMOVE_ITEM ARGN PRIVATE)
  list(TRANSFORM ARGN PREPEND -D REGEX "^[A-Za-z_]")
  ascendc_compile_options(${target} ${ARGN})
endfunction()

function(ascendc_include_directories target)
  list(REMOVE_ITEM ARGN PRIVATE)
  foreach(folder IN LISTS ARGN)
    get_filename_component(folder "${folder}" ABSOLUTE)
    ascendc_compile_options(${target} "-I${folder}")
  endforeach()
endfunction()
