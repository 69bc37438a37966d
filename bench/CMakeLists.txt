add_tilepod_program(gemm KERNELS gemm.cpp)
add_tilepod_program(ascend_c KERNELS ascend_c.asc FLAGS -O3 -march=native)
add_tilepod_program(flash_attention KERNELS flash_attention.cpp FLAGS --cce-pto-auto-enable)
add_tilepod_program(between_ranks VECTOR between_ranks.cpp)
add_tilepod_program(shmem KERNELS shmem.asc)
add_tilepod_program(across_hosts KERNELS across_hosts.cpp)
add_tilepod_program(growth KERNELS growth.cpp LIBRARIES -lgtest)
add_tilepod_program(launches VECTOR launches.cpp)
add_tilepod_program(small_kernel KERNELS small_kernel.cpp)
add_tilepod_program(square KERNELS square.cpp)
add_tilepod_program(from_python VECTOR from_python.cpp FLAGS -fPIC LIBRARIES -shared)
add_tilepod_program(elementwise VECTOR elementwise_kernel.cpp HOST elementwise.cpp
  FLAGS -O3 -march=native -fno-math-errno)

add_executable(peer_gemm peer_gemm.cpp)
target_link_libraries(peer_gemm PRIVATE openblas dnnl)

set(openmpi_headers /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/include)
set(openmpi_library /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi/lib/libmpi.so)
set(mpich_headers /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich)
set(mpich_library mpich)

add_custom_target(benchmarks DEPENDS
  across_hosts_program gemm_program between_ranks_program growth_program launches_program
  ascend_c_program elementwise_program flash_attention_program from_python_program shmem_program peer_gemm)

function(add_mpi_peer name mpi)
  add_executable(${name}.${mpi} ${name}.cpp)
  target_compile_definitions(${name}.${mpi} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_include_directories(${name}.${mpi} SYSTEM PRIVATE ${${mpi}_headers})
  target_link_libraries(${name}.${mpi} PRIVATE ${${mpi}_library})
  add_dependencies(benchmarks ${name}.${mpi})
endfunction()

add_mpi_peer(mpi_round_trip openmpi)
add_mpi_peer(mpi_allreduce openmpi)
add_mpi_peer(mpi_allreduce mpich)
add_mpi_peer(empty_world mpich)
