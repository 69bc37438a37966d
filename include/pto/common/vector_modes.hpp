// The enumerations that vector instructions take.
#pragma once

#include <cstdint>

#include "tilepod/isa/element.hpp"

namespace pto {

using int4b_t = tilepod::Int4Pair;

enum class CmpMode : std::uint8_t { EQ, NE, LT, LE, GT, GE };

/// Which of every two or four elements to take. The digits read from the right.
enum class MaskPattern : std::uint8_t { P0101 = 1, P1010, P0001, P0010, P0100, P1000, P1111 };
enum class GatherAxis : std::uint8_t { GATHER_ROW, GATHER_COL };
enum class ScatterAxis : std::uint8_t { SCATTER_ROW, SCATTER_COL };

enum class TFillPadMode : std::uint8_t { Normal, InPlace, Expand };
enum class PrintFormat : std::uint8_t { Width8_Precision4, Width8_Precision2, Width10_Precision6 };

enum class HistByte : std::uint8_t { BYTE_0, BYTE_1, BYTE_2, BYTE_3 };

enum class QuantType : std::uint8_t { MXFP8, MXFP4_E2M1, INT8_SYM, INT8_ASYM };
enum class QuantScaleAlg : std::uint8_t { OCP, NV };
enum class MxQuantAlg : std::uint8_t { OcpMxFp8E4M3, NvMxFp8E4M3, OcpMxFp4E2M1, NvMxFp4E2M1 };
enum class VecStoreMode : std::uint8_t { ND, NZ };

// tilepod computes both at the higher precision.
enum class DivAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class ExpAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class LogAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class PowAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RecipAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RsqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class SqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };

}  // namespace pto
