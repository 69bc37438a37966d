# Builds programs with the `tilepod cc` of this build, as a user would.
#
# add_tilepod_program(NAME [CUBE files] [VECTOR files] [KERNELS files] [HOST files] [ARCH dav-c220]
#                     [COMPILER clang++] [FLAGS flags] [LIBRARIES flags] [OUTPUT file])
# KERNELS are files whose kernels state their own kind of core.
function(add_tilepod_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;COMPILER;OUTPUT" "CUBE;VECTOR;KERNELS;HOST;FLAGS;LIBRARIES")
  set(npu_arch dav-3510)
  if(NOT arg_ARCH)
    set(arg_ARCH dav-c220)
  endif()
  if(arg_ARCH STREQUAL dav-c220)
    set(npu_arch dav-2201)
  endif()
  set(cc $<TARGET_FILE:tilepod_cli> cc)
  if(arg_COMPILER)
    list(PREPEND cc ${CMAKE_COMMAND} -E env TILEPOD_CXX=${arg_COMPILER})
  endif()
  set(CUBE_flags -xcce --cce-aicore-arch=${arg_ARCH}-cube)
  set(VECTOR_flags -xcce --cce-aicore-arch=${arg_ARCH}-vec)
  set(KERNELS_flags -xcce --npu-arch=${npu_arch})
  set(HOST_flags -xc++)

  set(objects)
  foreach(kind CUBE VECTOR KERNELS HOST)
    foreach(file ${arg_${kind}})
      get_filename_component(source ${file} ABSOLUTE)
      get_filename_component(stem ${file} NAME_WE)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.${stem}.o)
      add_custom_command(OUTPUT ${object} DEPFILE ${object}.d DEPENDS ${source} tilepod_toolchain VERBATIM
        COMMAND ${cc} -std=c++17 -O2 -Wall -Wextra -Werror ${${kind}_flags} ${arg_FLAGS}
                -MD -MT ${object} -MF ${object}.d -c ${source} -o ${object})
      list(APPEND objects ${object})
    endforeach()
  endforeach()

  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  if(arg_OUTPUT)
    set(program ${arg_OUTPUT})
  endif()
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} VERBATIM
    COMMAND ${cc} ${arg_FLAGS} ${objects} ${arg_LIBRARIES} -o ${program})
  add_custom_target(${name}_program ALL DEPENDS ${program})
endfunction()
