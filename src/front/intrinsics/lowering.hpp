// From the fields of the 910's moves to operations. Ascend C's calls have the same fields.
#pragma once

#include "front/intrinsics/call.hpp"

namespace tilepod::intrinsics {

struct Side {
  Space space;
  const volatile void* pointer;
  RawField gap;
  std::int64_t gap_unit = isa::kBlockBytes;
  std::int8_t core = isa::kOwnCore;
};

inline constexpr std::int64_t kBiasUnit = 64;
inline constexpr std::int64_t kScalingUnit = 128;

/// `count` pieces of `length` units each, which grow by `dst_element` if they are converted.
void copy_pieces(const Call& call, Side dst, Side src, RawField count, RawField length,
                 std::int64_t unit = isa::kBlockBytes, ElementType dst_element = ElementType::U8,
                 ElementType src_element = ElementType::U8);
void load_bytes(const Call& call, ElementType element, Side dst, Side src, RawField count, RawField length,
                RawField left, RawField right);
void store_bytes(const Call& call, ElementType element, Side dst, Side src, RawField count, RawField length,
                 RawField left, RawField right);

struct NdToNz {
  RawField matrices, rows, cols, src_matrix_pitch, src_row_pitch, dst_column_pitch, dst_row_pitch, dst_matrix_pitch;
};

void load_as_fractals(const Call& call, ElementType element, Space to_space, isa::Address dst, isa::Address src,
                      const NdToNz& given);
void fill_pieces(const Call& call, Space space, isa::Address dst, RawField count, RawField length, RawField gap,
                 std::uint32_t pattern);

struct FractalFields {
  RawField start, repeats, src_pitch, dst_gap, goes_back;
  int transposed_bits = 0;
  RawField fractal_gap = 0;
};

void load_fractals(const Call& call, Space to, const void* dst, Space from, const void* src,
                   const FractalFields& given);
int bits_to_turn(const Call& call, int bits, bool transposes);

constexpr isa::Multiply::Start start_of_product(bool from_zero, bool from_bias) {
  using enum isa::Multiply::Start;
  return from_zero ? Zero : from_bias ? Bias : Accumulator;
}

struct FixpipeFields {
  RawField n, m, dst_pitch, src_pitch, unit_flag, quantisation, relu;
  bool splits_channels, to_rows;
};

struct Conversion {
  ElementType from;
  ElementType to;
  isa::Fixpipe::Quantisation quantisation = isa::Fixpipe::Quantisation::None;
  bool is_by_column = false;
};

/// What a QuantMode_t does to an accumulator of `sum`.
Conversion conversion_of(const Call& call, RawField mode, ElementType sum);
void empty_accumulator(const Call& call, Space to, isa::Address dst, isa::Address src, ElementType sum,
                       const FixpipeFields& given);

}  // namespace tilepod::intrinsics
