// The intrinsics that copy and fill.
#include "front/intrinsics/lowering.hpp"
#include "tilepod/intrinsics/copies_910.hpp"
#include "tilepod/intrinsics/copies_950.hpp"

namespace tilepod::intrinsics {
namespace {

using isa::kBlockBytes;
using isa::Operand;

struct Bytes {
  Bytes(const Call& call, RawField count, RawField length, ElementType type)
      : rows(call.field("the count", count, 12)),
        in_row(call.field("the length", length, 21)),
        element(in_row % bytes_of(type) == 0 ? type : ElementType::U8) {}

  std::int64_t cols() const { return in_row / bytes_of(element); }

  std::int64_t rows;
  std::int64_t in_row;
  ElementType element;
};

void copy_pitched(const Call& call, Side dst, Side src, RawField count, RawField length, bool pads = false) {
  if (pads) isa::refuse(call.core, "tilepod does not support the padding of the 950's loads");
  const std::int64_t rows = call.field("the count", count, 21);
  const auto operand = [&](const Side& side, const char* pitch) {
    return Operand::plain(side.space, ElementType::U8, address_of(side.pointer),
                          call.field(pitch, side.gap, side.space == Space::Global ? 40 : 21, rows > 1));
  };
  call.issue(isa::Copy{operand(dst, "the destination's pitch"), operand(src, "the source's pitch"), rows,
                       call.field("the length", length, 21)});
}

}  // namespace

void copy_pieces(const Call& call, Side dst, Side src, RawField count, RawField length, std::int64_t unit,
                 ElementType dst_element, ElementType src_element) {
  const std::int64_t rows = call.field("the count", count, 12);
  const std::int64_t cols = call.field("the length", length, 16) * unit / bytes_of(src_element);
  const auto operand = [&](const Side& side, ElementType element, const char* gap) {
    Operand pieces = Operand::plain(side.space, element, address_of(side.pointer),
                                    cols * bytes_of(element) + call.field(gap, side.gap, 16, rows > 1) * side.gap_unit);
    pieces.core = side.core;
    return pieces;
  };
  call.issue(isa::Copy{operand(dst, dst_element, "the destination's gap"),
                       operand(src, src_element, "the source's gap"), rows, cols});
}

void load_bytes(const Call& call, ElementType element, Side dst, Side src, RawField count, RawField length,
                RawField left, RawField right) {
  const Bytes bytes(call, count, length, element);
  const std::int64_t before = call.field("the left padding", left, 8) * bytes_of(element);
  const std::int64_t after = call.field("the right padding", right, 8) * bytes_of(element);
  if (std::max(before, after) > kBlockBytes) {
    isa::refuse(call.core,
                fmt::format("the paddings take {} and {} bytes, but each may take {}", before, after, kBlockBytes));
  }
  const std::int64_t room = isa::round_up(before + bytes.in_row + after, kBlockBytes);
  const std::int64_t size = bytes_of(bytes.element);
  call.issue(isa::Copy{
      Operand::plain(Space::Ub, bytes.element, address_of(dst.pointer),
                     room + call.field("the destination's gap", dst.gap, 32, bytes.rows > 1) * kBlockBytes),
      Operand::plain(Space::Global, bytes.element, address_of(src.pointer),
                     bytes.in_row + call.field("the source's gap", src.gap, 32, bytes.rows > 1)),
      bytes.rows,
      bytes.cols(),
      {before / size, (room - before - bytes.in_row) / size, before + after == 0, call.value_of(Register::PadValue)}});
}

void store_bytes(const Call& call, ElementType element, Side dst, Side src, RawField count, RawField length,
                 RawField left, RawField right) {
  const Bytes bytes(call, count, length, element);
  if (left != 0 || right != 0)
    isa::refuse(call.core, fmt::format("a store has no padding, but is given {} and {}", left, right));
  call.issue(isa::Copy{Operand::plain(Space::Global, bytes.element, address_of(dst.pointer),
                                      bytes.in_row + call.field("the destination's gap", dst.gap, 32, bytes.rows > 1)),
                       Operand::plain(Space::Ub, bytes.element, address_of(src.pointer),
                                      isa::round_up(bytes.in_row, kBlockBytes) +
                                          call.field("the source's gap", src.gap, 32, bytes.rows > 1) * kBlockBytes),
                       bytes.rows, bytes.cols()});
}

void load_as_fractals(const Call& call, ElementType element, Space to_space, isa::Address dst, isa::Address src,
                      const NdToNz& given) {
  const std::int64_t size = bytes_of(element);
  const std::int64_t c0 = kBlockBytes / size;
  const std::int64_t matrices = call.field("the number of matrices", given.matrices, 12);
  const std::int64_t rows = call.field("the number of rows", given.rows, 16);
  const std::int64_t cols = call.field("the number of columns", given.cols, 16);
  Operand to{
      to_space,
      element,
      dst,
      {call.field("the destination's row pitch", given.dst_row_pitch, 16, rows > 1) * kBlockBytes},
      {size, c0, call.field("the destination's column pitch", given.dst_column_pitch, 16, cols > c0) * kBlockBytes}};
  Operand from = Operand::plain(Space::Global, element, src,
                                call.field("the source's row pitch", given.src_row_pitch, 16, rows > 1) * size);
  for (std::int64_t matrix = 0; matrix < matrices; ++matrix) {
    call.issue(isa::Copy{to, from, rows, cols, {.after = isa::round_up(cols, c0) - cols}});
    to.address += call.field("the destination's matrix pitch", given.dst_matrix_pitch, 16, matrices > 1) * size;
    from.address += call.field("the source's matrix pitch", given.src_matrix_pitch, 16, matrices > 1) * size;
  }
}

void fill_pieces(const Call& call, Space space, isa::Address dst, RawField count, RawField length, RawField gap,
                 std::uint32_t pattern) {
  const std::int64_t unit = space == Space::L1 ? kBlockBytes : isa::kFractalBytes;
  const std::int64_t bytes = call.field("the length", length, 15) * unit;
  call.issue(
      isa::Fill{Operand::plain(space, ElementType::U32, dst, bytes + call.field("the gap", gap, 15, count > 1) * unit),
                call.field("the count", count, 15), bytes / 4, pattern});
}

#define TILEPOD_ROW(name, to, from)                                                                             \
  TILEPOD_BLOCK_COPY(name) {                                                                                    \
    copy_pieces(TILEPOD_THIS_INTRINSIC, {Space::to, dst, dst_gap}, {Space::from, src, src_gap}, count, length); \
  }
TILEPOD_ROW(copy_gm_to_ubuf, Ub, Global)
TILEPOD_ROW(copy_ubuf_to_gm, Global, Ub)
TILEPOD_ROW(copy_ubuf_to_ubuf, Ub, Ub)
TILEPOD_ROW(copy_cbuf_to_gm, Global, L1)
#undef TILEPOD_ROW

void copy_gm_to_cbuf(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField count, RawField length,
                     RawField src_gap, RawField dst_gap, pad_t padding) {
  const Call call = TILEPOD_THIS_INTRINSIC;
  if (padding != PAD_NONE)
    isa::refuse(call.core, fmt::format("tilepod does not support PAD_MODE{}", static_cast<int>(padding)));
  copy_pieces(call, {Space::L1, dst, dst_gap}, {Space::Global, src, src_gap}, count, length);
}

#define TILEPOD_ROW(ending, element)                                                                                   \
  TILEPOD_BYTE_COPY(copy_gm_to_ubuf_align_##ending) {                                                                  \
    load_bytes(TILEPOD_THIS_INTRINSIC, ElementType::element, {Space::Ub, dst, dst_gap}, {Space::Global, src, src_gap}, \
               count, length, left, right);                                                                            \
  }                                                                                                                    \
  TILEPOD_BYTE_COPY(copy_ubuf_to_gm_align_##ending) {                                                                  \
    store_bytes(TILEPOD_THIS_INTRINSIC, ElementType::element, {Space::Global, dst, dst_gap},                           \
                {Space::Ub, src, src_gap}, count, length, left, right);                                                \
  }
TILEPOD_ROW(b8, U8)
TILEPOD_ROW(b16, U16)
TILEPOD_ROW(b32, U32)
#undef TILEPOD_ROW

#define TILEPOD_ROW(ending, element)                                                                                 \
  TILEPOD_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_##ending) {                                                           \
    load_as_fractals(                                                                                                \
        TILEPOD_THIS_INTRINSIC, ElementType::element, Space::L1, address_of(dst), address_of(src),                   \
        {matrices, rows, cols, src_matrix_pitch, src_row_pitch, dst_column_pitch, dst_row_pitch, dst_matrix_pitch}); \
  }
TILEPOD_ROW(b8, U8)
TILEPOD_ROW(b16, U16)
TILEPOD_ROW(b32s, U32)
#undef TILEPOD_ROW

void copy_cbuf_to_bt(uint64_t dst, const volatile void* src, RawField widens, RawField count, RawField length,
                     RawField src_gap, RawField dst_gap) {
  copy_pieces(TILEPOD_THIS_INTRINSIC, {Space::Bias, reinterpret_cast<void*>(dst), dst_gap, kBiasUnit},
              {Space::L1, src, src_gap}, count, length, kBiasUnit, ElementType::F32,
              widens != 0 ? ElementType::F16 : ElementType::F32);
}

void copy_cbuf_to_fbuf(volatile void* dst, const volatile void* src, RawField count, RawField length, RawField src_gap,
                       RawField dst_gap) {
  copy_pieces(TILEPOD_THIS_INTRINSIC, {Space::Scaling, dst, dst_gap, kScalingUnit}, {Space::L1, src, src_gap}, count,
              length, kScalingUnit);
}

void fill_buffer(const char* name, Space space, volatile void* dst, int64_t config, uint32_t pattern) {
  fill_pieces(Call(name, TILEPOD_CALLER), space, address_of(dst), isa::bits_of(config, 0, 15),
              isa::bits_of(config, 16, 15), isa::bits_of(config, 32, 15), pattern);
}

TILEPOD_BLOCK_COPY(copy_ubuf_to_cbuf) {
  copy_pieces(TILEPOD_THIS_INTRINSIC, {Space::L1, dst, dst_gap, kBlockBytes, isa::kCubeCore}, {Space::Ub, src, src_gap},
              count, length);
}

void copy_cbuf_to_ubuf(volatile void* dst, const volatile void* src, RawField sub_block, RawField count,
                       RawField length, RawField src_gap, RawField dst_gap) {
  const Call call = TILEPOD_THIS_INTRINSIC;
  const auto core = static_cast<std::int8_t>(isa::kFirstVectorCore + call.field("the vector core", sub_block, 1));
  copy_pieces(call, {Space::Ub, dst, dst_gap, kBlockBytes, core}, {Space::L1, src, src_gap}, count, length);
}

void copy_ubuf_to_gm_align_v2(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField count,
                              RawField length, RawField /*cache_hint*/, RawField dst_pitch, RawField src_pitch) {
  copy_pitched(TILEPOD_THIS_INTRINSIC, {Space::Global, dst, dst_pitch}, {Space::Ub, src, src_pitch}, count, length);
}

#define TILEPOD_ROW(name, to)                                                                                         \
  TILEPOD_PITCHED_LOAD(name) {                                                                                        \
    copy_pitched(TILEPOD_THIS_INTRINSIC, {Space::to, dst, dst_pitch}, {Space::Global, src, src_pitch}, count, length, \
                 pads || left != 0 || right != 0);                                                                    \
  }
TILEPOD_ROW(copy_gm_to_ubuf_align_v2, Ub)
TILEPOD_ROW(copy_gm_to_cbuf_align_v2, L1)
#undef TILEPOD_ROW

}  // namespace tilepod::intrinsics
