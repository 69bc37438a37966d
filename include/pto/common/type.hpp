// The enumerations of the PTO interface. Plain C++ files may include this too.
#pragma once

#include <cstdint>

#include "pto/common/arch_macro.hpp"
#include "pto/common/vector_modes.hpp"
#include "tilepod/half.hpp"
#include "tilepod/language.hpp"

#ifndef AICORE
#define AICORE
#endif
#ifndef PTO_INLINE
#define PTO_INLINE inline __attribute__((always_inline))
#endif
#ifndef PTO_INTERNAL
#define PTO_INTERNAL PTO_INLINE
#endif
#ifndef PTO_INST
#define PTO_INST PTO_INLINE
#endif

namespace pto {

using float16_t = tilepod::Half;
using float32_t = float;

constexpr int DYNAMIC = -1;

enum class TileType { Vec, Mat, Left, Right, Acc, Bias, Scaling, ScaleLeft, ScaleRight };
enum class BLayout { RowMajor, ColMajor };
enum class SLayout { NoneBox, RowMajor, ColMajor };
// clang-format off
enum class Layout {
  ND, DN, NZ,
  NCHW, NHWC, NCDHW, GNCHW, NC1HWC0, NDC1HWC0, GNC1HWC0, FRACTAL_Z, FRACTAL_Z_3D,
  MX_A_ND, MX_A_DN, MX_A_ZZ, MX_B_ND, MX_B_DN, MX_B_NN,
};
// clang-format on
enum class CompactMode { Null, Normal, RowPlusOne };

/// A custom value is CustomBase with the bits of a float, half or bfloat16_t in the low half.
enum class PadValue : std::uint64_t { Null, Zero, Max, Min, CustomBase = std::uint64_t{1} << 32 };

constexpr PadValue PadValueCustom(float value) {
  return static_cast<PadValue>(static_cast<std::uint64_t>(PadValue::CustomBase) |
                               __builtin_bit_cast(std::uint32_t, value));
}
template <typename Format>
constexpr PadValue PadValueCustom(tilepod::SmallFloat<Format> value) {
  return static_cast<PadValue>(static_cast<std::uint64_t>(PadValue::CustomBase) | value.bits);
}
constexpr std::uint32_t getCustomPadBits(PadValue pad) { return static_cast<std::uint32_t>(pad); }

/// With these, products and stores hand an accumulator over by themselves, without flags between their pipes.
enum class AccPhase : std::uint8_t { Unspecified = 0, Unknown = 0, Partial = 2, Final = 3 };
enum class STPhase : std::uint8_t { Unspecified = 0, Partial = 2, Final = 3 };

enum class AtomicType : std::uint8_t { AtomicNone, AtomicAdd };
enum class RoundMode : std::uint8_t { CAST_NONE, CAST_RINT, CAST_ROUND, CAST_FLOOR, CAST_CEIL, CAST_TRUNC, CAST_ODD };
enum class SaturationMode : std::uint8_t { ON, OFF };
/// Which vector core of a 950's block gets an accumulator, or how both share it.
enum class AccToVecMode : std::uint8_t { SingleModeVec0, SingleModeVec1, DualModeSplitM, DualModeSplitN };
enum class ReluPreMode : std::uint8_t { NoRelu, NormalRelu };

enum class TInsertMode : std::uint8_t { SPLIT2, SPLIT4 };
enum class SetFmatrixMode : std::uint8_t { FMATRIX_A_AUTO, FMATRIX_B_AUTO, FMATRIX_A_MANUAL, FMATRIX_B_MANUAL };

enum class TileSplitAxis : std::uint8_t {
  TILE_NO_SPLIT,
  TILE_UP_DOWN,
  TILE_LEFT_RIGHT,
  TILE_UP_DOWN_ODD,
  TILE_LEFT_RIGHT_ODD
};

enum class Coalesce : std::uint8_t { Row, Elem };
enum class GatherExec : std::uint8_t { Scalar, Simt };
enum class GatherOOB : std::uint8_t { Undefined, Clamp, Wrap, Zero };
enum class ScatterOOB : std::uint8_t { Undefined, Skip, Clamp, Wrap };
enum class ScatterAtomicOp : std::uint8_t { None, Add, Max, Min };
enum class ScatterConflict : std::uint8_t { Last, Default };

}  // namespace pto
