// The 950's MX product, and the loads of its scales.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

/// MX scales from L1, in fractals of 32 bytes: `rows` of them along m or n, and `cols` along k.
#define TILEPOD_SCALE_LOAD(name)                                                                           \
  void name(uint64_t dst, const volatile void* src, RawField first_row, RawField first_col, RawField rows, \
            RawField cols, RawField src_pitch, RawField dst_pitch)
TILEPOD_SCALE_LOAD(load_cbuf_to_ca_mx);
TILEPOD_SCALE_LOAD(load_cbuf_to_cb_mx);

void multiply_mx(ElementType a_type, ElementType b_type, float* c, const void* a, const void* b, RawField m, RawField k,
                 RawField n, RawField unit_flag, bool disables_gemv, bool from_bias, bool from_zero);

template <typename A, typename B>
TILEPOD_INLINE void mad_mx(float* c, const A* a, const B* b, RawField m, RawField k, RawField n, RawField unit_flag,
                           bool disables_gemv, bool from_bias, bool from_zero) {
  static_assert(kIsByteFloat<A> && kIsByteFloat<B>, "mad_mx multiplies floats of 8 or 4 bits");
  multiply_mx(element_of<A>(), element_of<B>(), c, a, b, m, k, n, unit_flag, disables_gemv, from_bias, from_zero);
}

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop
