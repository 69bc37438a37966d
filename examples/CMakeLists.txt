add_custom_target(examples)

function(add_example name)
  add_tilepod_program(${name} ${ARGN} FLAGS --strict)
  add_dependencies(examples ${name}_program)
endfunction()

foreach(step 1_put 2_signal 3_epochs 4_blocks 5_collective 6_gemm_then_allreduce)
  add_example(${step} KERNELS ${step}.cpp)
endforeach()
add_example(7_overlap_by_hand
  CUBE 7_overlap_by_hand/multiply.cpp VECTOR 7_overlap_by_hand/reduce.cpp KERNELS 7_overlap_by_hand/main.cpp)
add_example(gemm_allreduce KERNELS 8_gemm_allreduce.cpp)
add_example(9_ascend_c KERNELS 9_ascend_c.asc)
add_example(11_shmem KERNELS 11_shmem.asc)
add_example(12_tensor_parallel_mlp KERNELS 12_tensor_parallel_mlp.cpp)
add_example(13_expert_parallel_moe KERNELS 13_expert_parallel_moe.cpp)
