// The runtime's side of the vector instructions.
#pragma once

#include "tilepod/front/descriptors.hpp"
#include "tilepod/front/vector_table.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

#define TILEPOD_NAME(name, ...) name,
enum class VectorOp : std::uint8_t { TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_NAME) };
#undef TILEPOD_NAME

/// What tells an instruction's overloads and template arguments apart, beyond its count of tiles.
enum VectorFlag : std::uint8_t {
  kHasTmp = 1,  // the last tile is for scratch
  kScalarFirst = 2,
  kSaturates = 4,
  kToInt4 = 8,
  kFromInt4 = 16,
  kDescending = 32,
  kUpperTriangle = 64,
  kWholeRows = 128,  // a mask pattern picks rows rather than elements, or groups run down the rows
  // Flags that no instruction has together share a bit.
  kStopsAtFirstEnd = 2,
  kRoundsScalesUp = 2,
  kInterleavesScales = 4,
};

struct VectorCall {
  VectorOp op;
  std::uint8_t tiles;
  std::uint8_t flags;
  std::uint8_t mode;  // a RoundMode, CmpMode, MaskPattern or HistByte, or a count of rounds
  std::uint8_t scalar_bytes = 0;
};

/// `tiles` are in the order of the instruction's arguments. `scalar` is null if it has none.
void run_vector_instruction(VectorCall call, const TileRef* tiles, const void* scalar);

/// For a TMRGSORT that has stopped at the end of a list: four counts of 16 bits.
std::uint64_t records_merged();

/// `staging` is the tensor through which the chip prints a Mat or Acc tile.
void print_tile(const TileRef& tile, const TensorRef* staging, int width, int precision);
void print_tensor(const TensorRef& tensor, int width, int precision);

}  // namespace tilepod::front
#pragma GCC visibility pop
