find_library(ELF_LIBRARY elf REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tilepod_toolchain STATIC ${sources})
target_link_libraries(tilepod_toolchain PRIVATE fmt::fmt ${ELF_LIBRARY})

set(toolkit_libraries ascendcl runtime runtime_camodel hcomm hccl nnopbase tiling_api platform c_sec register
  ascendc_runtime profapi mmpa ascend_dump error_manager ascend_hal graph_base ascendalog unified_dlog torch_npu
  shmem shmem_utils)
list(JOIN toolkit_libraries "\",\"-l" toolkit_library_flags)
target_compile_definitions(tilepod_toolchain PRIVATE
  TILEPOD_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}"
  TILEPOD_TOOLKIT_LIBRARY_FLAGS="-l${toolkit_library_flags}")

# The folder that `tilepod env` offers as ASCEND_HOME_PATH. Its links are relative, so the prefix may move.
set(toolkit ${PROJECT_BINARY_DIR}/lib/tilepod/toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64)
file(CREATE_LINK ../../../include ${toolkit}/include SYMBOLIC)
# Projects resolve links to the compiler, so it is a script.
foreach(compiler bisheng ccec)
  file(REMOVE ${toolkit}/bin/${compiler})
  configure_file(bisheng.sh ${toolkit}/bin/${compiler} COPYONLY)
endforeach()
configure_file(set_env.sh ${toolkit}/set_env.sh COPYONLY)
file(CREATE_LINK ../set_env.sh ${toolkit}/bin/setenv.bash SYMBOLIC)
set(platform ${toolkit}/${CMAKE_SYSTEM_PROCESSOR}-linux)
file(MAKE_DIRECTORY ${platform}/asc)
foreach(folder include asc/include)
  file(RELATIVE_PATH headers ${platform}/${folder}/.. ${toolkit}/include)
  file(CREATE_LINK ${headers} ${platform}/${folder} SYMBOLIC)
endforeach()
file(CREATE_LINK ../lib64 ${platform}/lib64 SYMBOLIC)
foreach(library ${toolkit_libraries})
  file(CREATE_LINK ../../../libtilepod.so ${toolkit}/lib64/lib${library}.so SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${toolkit}/tools/bisheng_compiler ${toolkit}/shmem)
file(CREATE_LINK ../../bin ${toolkit}/tools/bisheng_compiler/bin SYMBOLIC)
# It is SHMEM_HOME_PATH too.
file(CREATE_LINK ../include ${toolkit}/shmem/include SYMBOLIC)
file(CREATE_LINK ../lib64 ${toolkit}/shmem/lib SYMBOLIC)
foreach(launcher mpirun mpiexec)
  file(CREATE_LINK ../../../../bin/tilepod ${toolkit}/bin/${launcher} SYMBOLIC)
endforeach()

# The CMake language ASC and ascendc_library(), where projects look for them.
file(GLOB language_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/asc/*)
foreach(file ${language_files})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${toolkit}/lib/cmake/ASC/${name} COPYONLY)
endforeach()
foreach(folder tools compiler)
  file(MAKE_DIRECTORY ${toolkit}/${folder}/tikcpp)
  file(CREATE_LINK ../../lib/cmake/ASC ${toolkit}/${folder}/tikcpp/ascendc_kernel_cmake SYMBOLIC)
endforeach()

# Kernels include parts of the vendor's library by name. Here each stands for the whole.
set(parts
  common/arch_capability common/buffer_limits common/fifo common/fixpipe common/kernel_meta common/memory
  common/pto_instr common/pto_instr_impl comm/pto_comm_instr_impl comm/async/sdma/sdma_async_intrin
  comm/async_common/async_event_impl comm/async_common/async_types comm/async_common/sdma_constants)
foreach(chip a2a3 a5)
  foreach(part common utils MGather MScatter TAssign TCvt TExtract TInsert TLoad TMatmul TMov TQuant TSort32 TStore TSync
      TPush TPop TMrgSort TImg2col custom/TSyncCVID custom/TSync_Custom)
    list(APPEND parts npu/${chip}/${part})
  endforeach()
endforeach()
foreach(part ${parts})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/tilepod/aliases/pto/${part}.hpp CONTENT "#include <pto/pto-inst.hpp>\n")
endforeach()

# The same for SHMEM.
set(parts host_device/shmem_common_macros host/shmem_host_def host/init/shmem_host_init host/mem/shmem_host_heap
  host/team/shmem_host_team host/utils/shmem_log device/shmem_def device/team/shmem_device_team
  device/ub2gm/shmem_device_rma device/ub2gm/engine/shmem_device_mte)
foreach(part rma so p2p_sync cc)
  list(APPEND parts host/data_plane/shmem_host_${part} device/gm2gm/shmem_device_${part})
endforeach()
foreach(part amo mo)
  list(APPEND parts device/gm2gm/shmem_device_${part})
endforeach()
foreach(part mte sdma rdma udma)
  list(APPEND parts device/gm2gm/engine/shmem_device_${part})
endforeach()
foreach(part ${parts} shmem_api shmemi_host_common shmemi_device_common)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/tilepod/aliases/${part}.h CONTENT "#include <shmem.h>\n")
endforeach()

# The same for Ascend C. Projects have files of such names too, so these come last.
set(parts kernel_basic_intf kernel_common kernel_tensor kernel_tpipe kernel_prof_trace_intf kernel_type kernel_macros
  kernel_log kernel_utils kernel_vec_intf kernel_cube_intf)
foreach(part atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits list_tensor mm
    proposal scalar set_atomic swap_mem sys_var utils vec_bilinearinterpolation vec_binary vec_binary_scalar vec_brcb
    vec_cmpsel vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_ternary_scalar
    vec_transpose vec_unary vec_vconv)
  list(APPEND parts kernel_operator_${part}_intf)
endforeach()
list(TRANSFORM parts PREPEND basic_api/ OUTPUT_VARIABLE paths)
foreach(path ${parts} ${paths} kernel_operator_intf lib/matmul_intf lib/matrix/matmul/matmul adv_api/matmul_intf)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/tilepod/late_aliases/${path}.h CONTENT "#include <kernel_operator.h>\n")
endforeach()
