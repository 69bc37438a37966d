add_tilepod_program(gemm_allreduce
  CUBE gemm_allreduce/multiply.cpp VECTOR gemm_allreduce/reduce.cpp HOST gemm_allreduce/main.cpp)

add_custom_target(examples DEPENDS gemm_allreduce_program)
