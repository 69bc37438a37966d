add_tilepod_program(gemm CUBE gemm_kernel.cpp HOST gemm.cpp)
add_tilepod_program(between_ranks VECTOR between_ranks.cpp)
add_tilepod_program(launches VECTOR launches.cpp)
add_tilepod_program(elementwise VECTOR elementwise_kernel.cpp HOST elementwise.cpp
  FLAGS -O3 -march=native -fno-math-errno)

add_executable(sgemm sgemm.cpp)
target_link_libraries(sgemm PRIVATE openblas dnnl)

set(open_mpi /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi)
add_executable(mpi_round_trip mpi_round_trip.cpp)
target_compile_definitions(mpi_round_trip PRIVATE OMPI_SKIP_MPICXX)
target_include_directories(mpi_round_trip SYSTEM PRIVATE ${open_mpi}/include)
target_link_libraries(mpi_round_trip PRIVATE ${open_mpi}/lib/libmpi.so)

add_custom_target(benchmarks DEPENDS gemm_program between_ranks_program launches_program elementwise_program
  sgemm mpi_round_trip)
