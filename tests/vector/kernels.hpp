// What the host side of these tests knows of the kernel side, which is built once for each chip.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilepod/front/descriptors.hpp"

namespace tilepod::test {

inline constexpr int kMaxTiles = 6;
inline constexpr int kImageBytes = 192 * 1024;

struct Placement {
  int offset;
  int valid_rows;
  int valid_cols;
};

struct Arguments {
  Placement tiles[kMaxTiles];
  std::uint64_t scalar;  // its bits
  int mode;
};

/// One overload of an instruction, on one choice of tile types.
struct Variant {
  const char* name;  // the instruction's, and then what tells the overload apart
  int tiles;
  const front::TileFormat* formats[kMaxTiles];
  void (*body)();
  void (*bind_and_call)(void (*body)(), const Arguments& arguments);
};

extern const bool kIsA5;
/// Calls `add` with every variant that the chip has.
void list_variants(void (*add)(const Variant&));
/// Loads UB from `image`, runs the variant, and stores UB back.
void launch(const Variant& variant, const Arguments& arguments, void* image);

/// Programs of several instructions, each on one array in device memory.
void launch_softmax(float* rows_of_64);
void launch_views(float* values);
void launch_fill_and_pad_in_l1(float* rows_of_16);
void launch_pad_with_halves(std::uint16_t* row);
void launch_move_short_rows(float* values);
void launch_printing(float* values);

}  // namespace tilepod::test
