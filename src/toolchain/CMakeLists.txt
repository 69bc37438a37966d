find_library(ELF_LIBRARY elf REQUIRED)

add_library(tilepod_toolchain STATIC
  address_spaces.cpp build.cpp
  command_line.cpp
  compiler.cpp
  device_object.cpp
  device_pass.cpp
  driver.cpp
  elf_file.cpp
  environment.cpp
  files.cpp
  foreign_headers.cpp
  host_guards.cpp
  kernel_declaration.cpp
  kernel_file.cpp
  kernel_list.cpp
  kernel_parameters.cpp
  launch_rewriter.cpp
  linker.cpp
  manifest.cpp
  mpi_installation.cpp
  mpi_linking.cpp
  process.cpp
  rewriter.cpp
  source_cache.cpp
  source_editor.cpp
  strict_kernels.cpp
  strict_names.cpp
  target.cpp
  tokenizer.cpp
  unused_functions.cpp
  word_splitting.cpp)
target_link_libraries(tilepod_toolchain PRIVATE fmt::fmt ${ELF_LIBRARY})

set(toolkit_libraries ascendcl runtime runtime_camodel hcomm hccl nnopbase tiling_api platform c_sec register)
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
foreach(launcher mpirun mpiexec)
  file(CREATE_LINK ../../../../bin/tilepod ${toolkit}/bin/${launcher} SYMBOLIC)
endforeach()

# Kernels include parts of the vendor's library by name. Here each stands for the whole.
set(parts
  common/arch_capability common/buffer_limits common/fifo common/fixpipe common/kernel_meta common/memory
  common/pto_instr common/pto_instr_impl comm/pto_comm_instr_impl comm/async/sdma/sdma_async_intrin
  comm/async_common/async_event_impl comm/async_common/async_types comm/async_common/sdma_constants)
foreach(chip a2a3 a5)
  foreach(part common utils MGather MScatter TAssign TCvt TExtract TInsert TLoad TMatmul TMov TQuant TSort32 TStore TSync)
    list(APPEND parts npu/${chip}/${part})
  endforeach()
endforeach()
foreach(part ${parts})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/tilepod/aliases/pto/${part}.hpp CONTENT "#include <pto/pto-inst.hpp>\n")
endforeach()
