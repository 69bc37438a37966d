// The core's state: the vector mask, the atomic mode, saturation and scales. Setting it needs no flag.
#pragma once

#include "ascend_c/tensors.hpp"
#include "tilepod/intrinsics/registers_910.hpp"
#include "tilepod/isa/registers.hpp"

namespace tilepod::ascend_c {

constexpr uint64_t scale_word(float scale, int16_t offset, bool is_signed) {
  return bits_of_element(scale) | (static_cast<uint64_t>(offset) & 0x1ff) << 37 | uint64_t{is_signed} << 46;
}

}  // namespace tilepod::ascend_c

namespace AscendC {

TILEPOD_INLINE void SetMaskCount() { set_mask_count(); }
TILEPOD_INLINE void SetMaskNorm() { set_mask_norm(); }
TILEPOD_INLINE void ResetMask() { set_vector_mask(FULL_MASK, FULL_MASK); }

template <typename T, MaskMode kMode = MaskMode::NORMAL>
TILEPOD_INLINE void SetVectorMask(uint64_t high, uint64_t low) {
  set_vector_mask(high, low);
}

template <typename T, MaskMode kMode = MaskMode::NORMAL>
TILEPOD_INLINE void SetVectorMask(int32_t count) {
  if (kMode == MaskMode::COUNTER) return set_vector_mask(0, count);
  const int32_t first = count > 0 ? count : 0;
  set_vector_mask(tilepod::isa::high_mask_of(first), tilepod::isa::lowest_bits(first));
}

template <typename T>
TILEPOD_INLINE void SetAtomicType() {
  static_assert(tilepod::kHasAtomicAdd<T>, "Atomic stores take int8_t, int16_t, int32_t, half, bfloat16_t or float");
  if constexpr (std::is_integral_v<T>) {
    sizeof(T) == 4 ? set_atomic_s32() : sizeof(T) == 2 ? set_atomic_s16() : set_atomic_s8();
  } else {
    sizeof(T) == 4 ? set_atomic_f32() : std::is_same_v<T, half> ? set_atomic_f16() : set_atomic_bf16();
  }
}

#define TILEPOD_ROW(name, operation) \
  template <typename T>              \
  TILEPOD_INLINE void name() {       \
    operation();                     \
    SetAtomicType<T>();              \
  }
TILEPOD_ROW(SetAtomicAdd, set_atomic_add)
TILEPOD_ROW(SetAtomicMax, set_atomic_max)
TILEPOD_ROW(SetAtomicMin, set_atomic_min)
#undef TILEPOD_ROW

/// The operation goes back to adding, so that no later kernel inherits another.
TILEPOD_INLINE void DisableDmaAtomic() {
  set_atomic_none();
  set_atomic_add();
}
TILEPOD_INLINE void SetAtomicNone() { DisableDmaAtomic(); }

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

template <AtomicDtype kType, AtomicOp kOperation>
TILEPOD_INLINE void SetStoreAtomicConfig() {
  set_st_atomic_cfg(atomic_type_t(kType), atomic_op_t(kOperation));
}

TILEPOD_INLINE void GetStoreAtomicConfig(uint16_t& type, uint16_t& operation) {
  type = get_st_atomic_cfg() & 7;
  operation = get_st_atomic_cfg() >> 3 & 3;
}

template <int8_t kFirst, int8_t kLast>
TILEPOD_INLINE int64_t GetCtrlSpr() {
  static_assert(0 <= kFirst && kFirst <= kLast && kLast < 64, "The bits must run upwards, from 0 to 63");
  return get_ctrl() >> kFirst & tilepod::isa::lowest_bits(kLast - kFirst + 1);
}

template <int8_t kFirst, int8_t kLast>
TILEPOD_INLINE void SetCtrlSpr(int64_t value) {
  const uint64_t changed = (value ^ GetCtrlSpr<kFirst, kLast>()) & tilepod::isa::lowest_bits(kLast - kFirst + 1);
  set_ctrl(get_ctrl() ^ changed << kFirst);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode kMode, int8_t kBit = kMode == SaturationMode::FLOAT ? 48 : 59>
TILEPOD_INLINE void SetSaturationFlag(bool saturates) {
  SetCtrlSpr<kBit, kBit>(saturates ? 0 : 1);
}

template <SaturationMode kMode, int8_t kBit = kMode == SaturationMode::FLOAT ? 48 : 59>
TILEPOD_INLINE bool GetSaturationFlag() {
  return GetCtrlSpr<kBit, kBit>() == 0;
}

TILEPOD_INLINE void SetDeqScale(half scale) { set_deqscale(scale); }

TILEPOD_INLINE void SetDeqScale(float scale, int16_t offset, bool is_signed) {
  set_deqscale(tilepod::ascend_c::scale_word(scale, offset, is_signed));
}

/// Writes a word for each place in a block into `table`.
template <typename T>
TILEPOD_INLINE void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& given) {
  for (int index = 0; index < VDEQ_TENSOR_SIZE; ++index) {
    table.SetValue(index, tilepod::ascend_c::scale_word(given.vdeqScale[index], given.vdeqOffset[index],
                                                        given.vdeqSignMode[index]));
  }
  set_deqscale(table.GetPhyAddr() / ONE_BLK_SIZE);
}

template <typename T, TPosition kPosition = TPosition::MAX>
TILEPOD_INLINE void SetPadValue(T value) {
  set_mov_pad_val(tilepod::bits_of_element(value));
}

TILEPOD_INLINE void InitSocState() {
  DisableDmaAtomic();
  SetMaskNorm();
  ResetMask();
  set_padding(0);
  set_l1_3d_size(0);
}

struct AscendCUtils {
  TILEPOD_INLINE static void SetOverflow(uint64_t keeps_infinity) {
    SetCtrlSpr<48, 48>(static_cast<int64_t>(keeps_infinity));
  }
  TILEPOD_INLINE static void ResetMask() { AscendC::ResetMask(); }

  template <typename T, typename... Mask>
  TILEPOD_INLINE static void SetMask(Mask... mask) {
    SetVectorMask<T>(mask...);
  }
};

}  // namespace AscendC
