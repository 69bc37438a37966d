add_subdirectory(simd)
add_subdirectory(toolchain)

find_package(Boost REQUIRED COMPONENTS context)
find_package(Eigen3 REQUIRED NO_MODULE)
find_library(DW_LIBRARY dw REQUIRED)
find_library(UCP_LIBRARY ucp REQUIRED)
find_library(UCS_LIBRARY ucs REQUIRED)

# Every .cpp file of a folder belongs to its library.
function(add_part part kind)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.cpp)
  cmake_path(GET part FILENAME name)
  add_library(tilepod_${name} ${kind} ${sources})
  target_link_libraries(tilepod_${name} PUBLIC fmt::fmt Threads::Threads ${ARGN})
endfunction()

add_part(chip STATIC ${CMAKE_DL_LIBS})
add_part(fabric STATIC tilepod_simd ${CMAKE_DL_LIBS})
add_part(ucx MODULE ${UCP_LIBRARY} ${UCS_LIBRARY})
add_part(loopback MODULE)
add_part(events STATIC tilepod_fabric)
add_part(report STATIC tilepod_events ${DW_LIBRARY})
add_part(check STATIC tilepod_events tilepod_report)
add_part(ordering STATIC tilepod_check)
add_part(mend STATIC tilepod_ordering tilepod_toolchain)
add_part(timing STATIC tilepod_chip tilepod_events tilepod_report)
add_part(table STATIC)
add_part(types STATIC)
add_part(calibration STATIC tilepod_table tilepod_timing)
target_link_libraries(tilepod_calibration PRIVATE Eigen3::Eigen)
add_part(tune STATIC tilepod_table tilepod_timing tilepod_toolchain tilepod_types)
add_part(testkit STATIC tilepod_report tilepod_types)
target_compile_options(tilepod_testkit PRIVATE -ftree-vectorize)  # for the loops of the reference
add_part(jobs STATIC tilepod_calibration tilepod_mend tilepod_testkit tilepod_toolchain)
add_part(runtime OBJECT tilepod_chip tilepod_events tilepod_report Boost::context)
add_part(machine OBJECT tilepod_runtime)
add_part(front/intrinsics OBJECT)
add_part(front/pto OBJECT tilepod_machine)
add_part(front/ascend_c OBJECT tilepod_machine)
add_part(front/shmem OBJECT tilepod_machine)
add_part(supervise OBJECT tilepod_machine)
add_part(host OBJECT tilepod_machine)

add_library(tilepod SHARED)
target_link_libraries(tilepod PRIVATE tilepod_runtime tilepod_machine tilepod_intrinsics tilepod_pto tilepod_ascend_c
  tilepod_shmem tilepod_supervise tilepod_host)
target_link_options(tilepod PRIVATE -Wl,--no-undefined -Wl,-z,nodelete -Wl,--exclude-libs,ALL)

# A small instruction passes through many small functions of several folders, so they are inlined across files. g++
# would also clear each operation's record with `rep stos`, which takes longer to start than such an instruction to run.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT TILEPOD_SANITIZE)
  set(inlining -flto=auto --param=max-inline-insns-auto=60 --param=max-inline-insns-single=200
    --param=inline-unit-growth=100 -ftls-model=initial-exec
    $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mstringop-strategy=libcall>)
  foreach(part runtime machine intrinsics pto ascend_c shmem)
    target_compile_options(tilepod_${part} PRIVATE ${inlining})
  endforeach()
  target_link_options(tilepod PRIVATE ${inlining})
endif()

add_subdirectory(mpi)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilepod_cli ${cli_sources})
target_link_libraries(tilepod_cli PRIVATE tilepod_jobs tilepod_tune)
target_compile_definitions(tilepod_cli PRIVATE TILEPOD_VERSION="${PROJECT_VERSION}")
set_target_properties(tilepod_cli PROPERTIES OUTPUT_NAME tilepod RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(tilepod_cli tilepod tilepod_wrap tilepod_mpich tilepod_openmpi tilepod_ucx tilepod_loopback)

file(REAL_PATH ${PROJECT_BINARY_DIR} prefix)
add_tilepod_program(tilepod_collectives KERNELS collectives/launcher.cpp
  FLAGS -fPIC -fvisibility=hidden -fdebug-prefix-map=${prefix}/include=/tilepod-headers LIBRARIES -shared
  OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtilepod_collectives.so)

add_custom_target(tilepod_product)
add_dependencies(tilepod_product tilepod_cli tilepod_collectives_program)
add_executable(tilepod::tilepod ALIAS tilepod_cli)
