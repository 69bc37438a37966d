add_tilepod_program(shmem_calls KERNELS calls_test.asc heap_test.asc LIBRARIES -lgtest -lshmem)
add_tilepod_program(shmem_bugs KERNELS bugs.asc LIBRARIES -lshmem)
add_tilepod_program(shmem_start HOST start.cpp LIBRARIES -lshmem -lmpi)
add_tilepod_program(shmem_contexts KERNELS contexts.asc)

add_pytests(shmem "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}")
