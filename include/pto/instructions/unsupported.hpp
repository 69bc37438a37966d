// The parts of PTO that tilepod does not model. Using one is an error that names it, but not in a template that nobody
// instantiates.
#pragma once

#include "pto/common/event.hpp"

#define TILEPOD_UNSUPPORTED(name, ...) static_assert(pto_detail::kNever<__VA_ARGS__>, "tilepod does not support " #name)
#define TILEPOD_REFUSE_WITH(name, ...)                  \
  template <__VA_ARGS__... Last, typename Never = void> \
  RecordEvent name(...) {                               \
    TILEPOD_UNSUPPORTED(name, Never);                   \
    return {};                                          \
  }
// An overload for each way in which programs mix types and values in template arguments.
#define TILEPOD_REFUSE(name)                                \
  TILEPOD_REFUSE_WITH(name, typename)                       \
  TILEPOD_REFUSE_WITH(name, auto, typename)                 \
  TILEPOD_REFUSE_WITH(name, auto, auto, auto)               \
  TILEPOD_REFUSE_WITH(name, typename, auto, auto)           \
  TILEPOD_REFUSE_WITH(name, typename, typename, auto, auto) \
  TILEPOD_REFUSE_WITH(name, typename, typename, typename, auto, auto)
#define TILEPOD_REFUSE_CLASS(name, ...)           \
  template <__VA_ARGS__>                          \
  struct name {                                   \
    template <typename... Arguments>              \
    explicit name(Arguments&&... /*arguments*/) { \
      TILEPOD_UNSUPPORTED(name, Arguments...);    \
    }                                             \
  };

namespace pto {

// Queues between cube and vector cores.
TILEPOD_REFUSE(TALLOC)
TILEPOD_REFUSE(TFREE)
TILEPOD_REFUSE(TPOP)
TILEPOD_REFUSE(TPUSH)
enum class TileSplitAxis { TILE_NO_SPLIT, TILE_UP_DOWN, TILE_LEFT_RIGHT, TILE_UP_DOWN_ODD, TILE_LEFT_RIGHT_ODD };
enum Direction { DIR_C2V, DIR_V2C, DIR_BOTH, DIR_C2V_GM, DIR_V2C_GM };
enum class FIFOType { GM_FIFO, VEC_FIFO, MAT_FIFO };
TILEPOD_REFUSE_CLASS(TPipe, auto...)
TILEPOD_REFUSE_CLASS(TMPipe, auto, FIFOType, auto, auto, typename, typename, auto...)

// Convolution.
TILEPOD_REFUSE(SETFMATRIX)
TILEPOD_REFUSE(SET_IMG2COL_PADDING)
TILEPOD_REFUSE(SET_IMG2COL_RPT)
TILEPOD_REFUSE(TIMG2COL)
template <auto...>
struct ConvTileShape {};
TILEPOD_REFUSE_CLASS(ConvTile, TileType, typename, auto, Layout, typename)
enum class SetFmatrixMode { FMATRIX_A_AUTO, FMATRIX_B_AUTO, FMATRIX_A_MANUAL, FMATRIX_B_MANUAL };

// Quantisation, and the MX formats.
TILEPOD_REFUSE(SET_QUANT_SCALAR)
TILEPOD_REFUSE(SET_QUANT_VECTOR)
TILEPOD_REFUSE(TDEQUANT)
TILEPOD_REFUSE(TEXTRACT_FP)
TILEPOD_REFUSE(TGEMV_MX)
TILEPOD_REFUSE(TGET_SCALE_ADDR)
TILEPOD_REFUSE(TINSERT_FP)
TILEPOD_REFUSE(TMATMUL_MX)
TILEPOD_REFUSE(TMOV_FP)
TILEPOD_REFUSE(TQUANT)
TILEPOD_REFUSE(TSTORE_FP)
TILEPOD_REFUSE_CLASS(TileLeftScale, typename, auto...)
TILEPOD_REFUSE_CLASS(TileRightScale, typename, auto...)
TILEPOD_REFUSE_CLASS(TileLeftScaleCompact, typename, auto...)
TILEPOD_REFUSE_CLASS(TileRightScaleCompact, typename, auto...)
enum class QuantType { INT8_SYM, INT8_ASYM, MXFP8, MXFP4_E2M1 };
enum class QuantScaleAlg { OCP, NV };
enum class VecStoreMode { ND, NZ };

// The rest.
TILEPOD_REFUSE(MGATHER)
TILEPOD_REFUSE(MSCATTER)
TILEPOD_REFUSE(TDEINTERLEAVE)
TILEPOD_REFUSE(TGEMV)
TILEPOD_REFUSE(TGEMV_ACC)
TILEPOD_REFUSE(TGEMV_BIAS)
TILEPOD_REFUSE(THISTOGRAM)
TILEPOD_REFUSE(TINSERT)
TILEPOD_REFUSE(TINTERLEAVE)
TILEPOD_REFUSE(TMRGSORT)
TILEPOD_REFUSE(TPREFETCH)
TILEPOD_REFUSE(TPREFETCH_ASYNC)
TILEPOD_REFUSE(TRANDOM)
TILEPOD_REFUSE(TSORT32)
enum class Coalesce { Row, Elem };
enum class GatherExec { Scalar, Simt };
enum class GatherOOB { Undefined, Clamp, Wrap, Zero };
enum class ScatterOOB { Undefined, Skip, Clamp, Wrap };
enum class ScatterConflict { Default, Last };
enum class HistByte { BYTE_0, BYTE_1, BYTE_2, BYTE_3 };
enum class TInsertMode { SPLIT2, SPLIT4 };
enum class ScatterAtomicOp { None, Add, Max, Min };
struct MrgSortExecutedNumList {
  std::uint16_t mrgSortList0, mrgSortList1, mrgSortList2, mrgSortList3;
};

}  // namespace pto

// No instruction takes these; see element_of.
struct float4_e1m2x2_t : tilepod::UnsupportedByte {};
struct float4_e2m1x2_t : tilepod::UnsupportedByte {};
struct float8_e4m3_t : tilepod::UnsupportedByte {};
struct float8_e5m2_t : tilepod::UnsupportedByte {};
struct float8_e8m0_t : tilepod::UnsupportedByte {};
struct hifloat8_t : tilepod::UnsupportedByte {};

#undef TILEPOD_REFUSE_CLASS
#undef TILEPOD_REFUSE
#undef TILEPOD_REFUSE_WITH
#undef TILEPOD_UNSUPPORTED
