// Ascend C's arithmetic on single numbers, and its questions about the core.
#pragma once

#include "ascend_c/tensors.hpp"

namespace AscendC {

TILEPOD_INLINE int64_t GetTaskRatio() { return GetTaskRation(); }
TILEPOD_INLINE void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__ == 220 ? 0x220 : 0x310; }
TILEPOD_INLINE int64_t GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType kEngine, auto kFunction, typename... Arguments>
TILEPOD_INLINE void Async(Arguments... arguments) {
  if constexpr (static_cast<int32_t>(kEngine) == g_coreType) kFunction(arguments...);
}

/// These give 0 for a unit of 0.
constexpr int32_t CeilDivision(int32_t value, int32_t unit) { return unit == 0 ? 0 : (value + unit - 1) / unit; }
constexpr uint32_t DivCeil(uint32_t value, uint32_t unit) { return unit == 0 ? 0 : (value + unit - 1) / unit; }
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) { return DivCeil(value, unit); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }

constexpr int64_t CountLeadingZero(uint64_t word) { return clz(word); }
constexpr int64_t ScalarCountLeadingZero(uint64_t word) { return clz(word); }

constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

#define TILEPOD_ROW(name, older_name, ...)          \
  template <int kBit>                               \
  constexpr int64_t name(uint64_t word) {           \
    const uint64_t bits = kBit == 1 ? word : ~word; \
    return __VA_ARGS__;                             \
  }                                                 \
  template <int kBit>                               \
  constexpr int64_t older_name(uint64_t word) {     \
    return name<kBit>(word);                        \
  }
TILEPOD_ROW(GetBitCount, ScalarGetCountOfValue, __builtin_popcountll(bits))
TILEPOD_ROW(GetSFFValue, ScalarGetSFFValue, bits == 0 ? -1 : __builtin_ctzll(bits))
#undef TILEPOD_ROW

template <typename T, typename U, RoundMode kRounding>
TILEPOD_INLINE U ScalarCast(T value) {
  static_assert(std::is_same_v<T, float> && tilepod::kIsOneOf<U, half, int32_t>,
                "A scalar is cast from float to half or int32_t");
  const uint64_t bits = tilepod::ascend_c::round_float(value, tilepod::element_of<U>(), kRounding);
  return __builtin_bit_cast(U, static_cast<tilepod::BitsOf<U>>(bits));
}

template <typename T, typename U, RoundMode kRounding>
TILEPOD_INLINE U Cast(T value) {
  return ScalarCast<T, U, kRounding>(value);
}

constexpr bfloat16_t ToBfloat16(float value) { return value; }
constexpr bfloat16_t Cast(float value) { return value; }
constexpr float Cast(bfloat16_t value) { return value; }

template <typename T>
constexpr float ToFloat(const T& value) {
  return value;
}

}  // namespace AscendC
