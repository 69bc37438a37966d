// Copies that both chips have. Each runs on its own pipe and orders nothing. Lengths and gaps count blocks.
#pragma once

#include "tilepod/intrinsics/types.hpp"
#include "tilepod/isa/units.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

#define TILEPOD_BLOCK_COPY(name)                                                                             \
  void name(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField count, RawField length, \
            RawField src_gap, RawField dst_gap)
TILEPOD_BLOCK_COPY(copy_gm_to_ubuf);
TILEPOD_BLOCK_COPY(copy_ubuf_to_gm);
TILEPOD_BLOCK_COPY(copy_ubuf_to_ubuf);

void fill_buffer(const char* name, isa::Space space, volatile void* dst, int64_t config, uint32_t pattern);

/// Through a 16-bit pointer the value fills 16-bit cells. An integer is taken as bits.
template <typename T, typename Value>
TILEPOD_INLINE uint32_t pattern_of(Value value) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "A fill takes a pointer to elements of 16 or 32 bits");
  const auto bits = static_cast<uint32_t>(std::is_integral_v<Value> ? static_cast<uint64_t>(value)
                                          : sizeof(Value) == 2      ? bits_of_element(value)
                                                                    : bits_of_element(static_cast<T>(value)));
  return sizeof(T) == 4 && !kIsOneOf<Value, half, bfloat16_t> ? bits : (bits & 0xffff) * 0x10001;
}

/// `config` holds the repeats in bits 0 to 14, the length in 16 to 30 and the gap in 32 to 46.
#define TILEPOD_FILL(name, space)                                             \
  template <typename T, typename Value>                                       \
  TILEPOD_INLINE void name(T* dst, int64_t config, Value value) {             \
    fill_buffer(#name, isa::Space::space, dst, config, pattern_of<T>(value)); \
  }
TILEPOD_FILL(create_cbuf_matrix, L1)
TILEPOD_FILL(create_cbuf_matrix_bf16, L1)

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop
