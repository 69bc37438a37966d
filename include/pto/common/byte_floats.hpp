// The 950's floats of 8 and 4 bits.
#pragma once

#include "tilepod/element_of.hpp"

using float8_e4m3_t = tilepod::ByteFloat<tilepod::ElementType::F8E4M3>;
using float8_e5m2_t = tilepod::ByteFloat<tilepod::ElementType::F8E5M2>;
using float8_e8m0_t = tilepod::ByteFloat<tilepod::ElementType::F8E8M0>;
using hifloat8_t = tilepod::ByteFloat<tilepod::ElementType::HiF8>;
using float4_e2m1x2_t = tilepod::ByteFloat<tilepod::ElementType::F4E2M1>;
using float4_e1m2x2_t = tilepod::ByteFloat<tilepod::ElementType::F4E1M2>;

namespace pto::pto_detail {

/// Tiles and tensors count 4-bit floats one by one, along the direction in which they lie together.
template <typename T>
inline constexpr int kValuesInElement = tilepod::kIsOneOf<T, float4_e2m1x2_t, float4_e1m2x2_t> ? 2 : 1;

}  // namespace pto::pto_detail
