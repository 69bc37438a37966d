// What the vector instructions do. The rows of tilepod/front/vector_table.hpp call these.
#pragma once

#include "front/pto/vector/call.hpp"
#include "simd/masks.hpp"

namespace tilepod::front::vector {

using simd::BinaryOp;
using simd::UnaryOp;

/// What the 910 keeps in an elementwise instruction's tile for scratch.
enum class Tmp : std::uint8_t { Nothing, LikeResult, LikeFloatResult, OneRow, OneRowAndItsMask, Mask };

// arithmetic.cpp
void transform(Call& call, UnaryOp op);
/// The second operand is a tile or the scalar.
void combine(Call& call, BinaryOp op, Tmp tmp = Tmp::Nothing);
void combine_and_add(Call& call, BinaryOp op);
void add_scaled(Call& call);
void add_product(Call& call);
void scale_and_add(Call& call, simd::TernaryOp op);
void expand_rows(Call& call);
void expand_columns(Call& call);
/// These return the result.
Region combine_by_row(Call& call, BinaryOp op);
Region combine_by_column(Call& call, BinaryOp op);
void exponentiate(const Region& region);

// selections.cpp
void compare(Call& call);
void select(Call& call);
void combine_partly(Call& call, BinaryOp op);
void choose_partly(Call& call, simd::Comparison first_wins);

// conversions.cpp
void convert(Call& call);
void rectify_and_narrow(Call& call, BinaryOp op);
void add_and_dequantize(Call& call);

// reductions.cpp
void reduce_rows(Call& call, BinaryOp op);
void reduce_columns(Call& call, BinaryOp op);
void locate_in_rows(Call& call, BinaryOp op);
void locate_in_columns(Call& call, BinaryOp op);
void add_pairs(Call& call);

// fills.cpp
void fill_tile(Call& call);
void count_from(Call& call);
void draw_triangle(Call& call);
void draw_random(Call& call);
void pad(Call& call);

// moves.cpp
void transpose(Call& call);
void concatenate(Call& call);
void gather(Call& call);
void gather_blocks(Call& call);
void scatter(Call& call);
void interleave(Call& call);
void deinterleave(Call& call);

// sorting.cpp
void sort_groups(Call& call);
void merge_lists(Call& call);
void count_bytes(Call& call);

// quantisation.cpp
void quantise(Call& call);
void dequantise(Call& call);

}  // namespace tilepod::front::vector
