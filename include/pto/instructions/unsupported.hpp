// The parts of PTO that tilepod does not model. Using one is an error on the user's own line, which names it.
#pragma once

#include "pto/common/event.hpp"

#define TILEPOD_UNSUPPORTED(what) __attribute__((unavailable("tilepod does not support " #what)))

#define TILEPOD_REFUSE_WITH(name, ...) \
  template <__VA_ARGS__>               \
  TILEPOD_UNSUPPORTED(name)            \
  RecordEvent name(...);

// An overload for each way in which programs mix types and values in template arguments.
#define TILEPOD_REFUSE(name)                                   \
  TILEPOD_REFUSE_WITH(name, typename...)                       \
  TILEPOD_REFUSE_WITH(name, auto, typename...)                 \
  TILEPOD_REFUSE_WITH(name, auto, auto, auto...)               \
  TILEPOD_REFUSE_WITH(name, typename, auto, auto...)           \
  TILEPOD_REFUSE_WITH(name, typename, typename, auto, auto...) \
  TILEPOD_REFUSE_WITH(name, typename, typename, typename, auto, auto...)

namespace pto {

// Queues between cube and vector cores.
TILEPOD_REFUSE(TALLOC)
TILEPOD_REFUSE(TFREE)
TILEPOD_REFUSE(TPOP)
TILEPOD_REFUSE(TPUSH)
enum class TileSplitAxis { TILE_NO_SPLIT, TILE_UP_DOWN, TILE_LEFT_RIGHT, TILE_UP_DOWN_ODD, TILE_LEFT_RIGHT_ODD };
enum Direction { DIR_C2V, DIR_V2C, DIR_BOTH, DIR_C2V_GM, DIR_V2C_GM };
template <auto...>
struct TPipe {
  template <typename... Arguments>
  TILEPOD_UNSUPPORTED(TPipe)
  explicit TPipe(Arguments&&...);
};

// Convolution.
TILEPOD_REFUSE(SETFMATRIX)
TILEPOD_REFUSE(SET_IMG2COL_PADDING)
TILEPOD_REFUSE(SET_IMG2COL_RPT)
TILEPOD_REFUSE(TIMG2COL)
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
enum class QuantType { INT8_SYM, INT8_ASYM, MXFP8, MXFP4_E2M1 };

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

#define TILEPOD_REFUSE_TYPE(name) using name TILEPOD_UNSUPPORTED(name) = unsigned char;
TILEPOD_REFUSE_TYPE(MrgSortExecutedNumList)
TILEPOD_REFUSE_TYPE(float4_e1m2x2_t)
TILEPOD_REFUSE_TYPE(float4_e2m1x2_t)
TILEPOD_REFUSE_TYPE(float8_e4m3_t)
TILEPOD_REFUSE_TYPE(float8_e5m2_t)
TILEPOD_REFUSE_TYPE(float8_e8m0_t)
TILEPOD_REFUSE_TYPE(hifloat8_t)

}  // namespace pto

// The arguments of these templates would raise errors of their own first, so the preprocessor has to refuse them.
#define ConvTile _Pragma("GCC error \"tilepod does not support ConvTile\"")
#define TileLeftScale _Pragma("GCC error \"tilepod does not support TileLeftScale\"")
#define TileRightScale _Pragma("GCC error \"tilepod does not support TileRightScale\"")
#define TMPipe _Pragma("GCC error \"tilepod does not support TMPipe\"")

#undef TILEPOD_REFUSE_TYPE
#undef TILEPOD_REFUSE
#undef TILEPOD_REFUSE_WITH
#undef TILEPOD_UNSUPPORTED
