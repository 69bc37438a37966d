# Only Highway's headers are used: loading libhwy 1.0.3 calibrates a timer, which costs every rank about 6 ms.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

add_library(tilepod_simd STATIC
  byte_floats.cpp convert.cpp convert_exact.cpp copy.cpp dispatch.cpp elementwise.cpp elementwise_scalar.cpp
  exponents.cpp masks.cpp matmul.cpp philox.cpp sort.cpp)
# A product and a sum must round alike on CPUs with and without a fused instruction.
set_source_files_properties(elementwise.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_include_directories(tilepod_simd SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_definitions(tilepod_simd PRIVATE
  HWY_COMPILE_ALL_ATTAINABLE
  HWY_DISABLE_PCLMUL_AES
  HWY_IS_DEBUG_BUILD=0 # its assertions call into libhwy
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_target_properties(tilepod_simd PROPERTIES UNITY_BUILD OFF) # each file includes itself once for each target
