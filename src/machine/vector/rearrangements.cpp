// The operations that move elements without looking at them.
#include <cstring>
#include "machine/vector/repeats.hpp"

namespace tilepod::machine {
namespace {

/// One row of a transposition, in every repeat.
Region blocks_at(Core& core, isa::Address address, std::int64_t pitch, const isa::Transpose& transpose,
                 bool is_high_half) {
  const bool takes_half = size_of(transpose.element) == 1;
  const auto rows = isa::Operand::plain(Space::Ub, ElementType::U8, address, pitch * isa::kBlockBytes);
  // The chip moves on before a single repeat, and after each of several.
  return resolve(core, rows.from(transpose.repeats == 1 ? 1 : 0, takes_half && is_high_half ? isa::kBlockBytes / 2 : 0),
                 transpose.repeats, isa::kBlockBytes / (takes_half ? 2 : 1), Use::Read);
}

/// Reports the flows of a transposition, if the rows of its result are evenly spaced, as they nearly always are.
void report_turned_rows(Core& core, std::span<const Region> dst, std::span<const Region> src, ElementType element) {
  const std::int64_t size = bytes_of(element);
  const std::int64_t cols = src[0].cols / size;
  const std::int64_t blocks_in_row = std::ssize(dst) / cols;
  const std::int64_t pitch = first_byte(dst[blocks_in_row]) - first_byte(dst[0]);
  for (std::int64_t row = blocks_in_row; row < std::ssize(dst); ++row) {
    if (first_byte(dst[row]) - first_byte(dst[row - blocks_in_row]) != pitch) return;
  }
  for (std::int64_t row = 0; row < std::ssize(src); ++row) {
    const Region& to = dst[row / cols];
    report_flow(
        core, {{first_byte(to) + row % cols * size, {to.view.rows.stride}, {pitch}}, to.rows, cols, element, Space::Ub},
        {{first_byte(src[row]), {src[row].view.rows.stride}, {size}}, to.rows, cols, element, Space::Ub});
  }
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Broadcast& broadcast) {
  if (core.defers(Pipe::V, broadcast)) return;
  const Repeats repeats(core, broadcast.repeats, Masking::Ignored, {broadcast.dst});
  if (repeats.is_empty()) return;
  const std::int64_t size = bytes_of(broadcast.dst.element);
  const std::int64_t in_block = kBlockBytes / size;
  const Region src =
      resolve(core, Operand::plain(Space::Ub, broadcast.dst.element, broadcast.src, kBlocksInRepeat * size),
              repeats.count(), kBlocksInRepeat, Use::Read);
  repeats.step();
  report_access(core, Use::Read, src);
  Scratch scratch;
  const Region values = scratch.copy_of(src);
  if (core.is_checked()) {
    const VectorOperand& to = broadcast.dst;
    const Operand blocks{Space::Ub,
                         to.element,
                         to.address,
                         {to.block_pitch * kBlockBytes, kBlocksInRepeat, to.repeat_pitch * kBlockBytes},
                         {size}};
    const Region column{{src.view.data, {size}, {size}}, src.rows * src.cols, 1, to.element, Space::Ub};
    report_flow(core, resolve(core, blocks, column.rows, in_block, Use::Write), column, Reach::Row);
  }
  for (const Piece& piece : repeats.pieces()) {
    const Region dst = repeats.region(broadcast.dst, piece);
    report_access(core, Use::Write, dst);
    for (std::int64_t first = 0; first < piece.count; first += in_block) {
      compute(simd::UnaryOp::Copy, dst.part(0, first, dst.rows, in_block),
              across(values.part(0, (piece.first + first) / in_block, dst.rows, 1)));
    }
  }
}

void issue(Core& core, const Gather& gather) {
  if (core.defers(Pipe::V, gather)) return;
  const Repeats repeats(core, gather.repeats, gather.takes_blocks ? Masking::Ignored : Masking::Obeyed, {gather.dst});
  if (repeats.is_empty()) return;
  const std::int64_t size = bytes_of(gather.dst.element);
  const std::int64_t per_offset = gather.takes_blocks ? kBlockBytes / size : 1;
  const std::int64_t bytes = per_offset * size;
  const auto offset_rows =
      Operand::plain(Space::Ub, ElementType::U32, gather.offsets, repeats.elements_in_repeat() / per_offset * 4);
  repeats.step(gather.takes_blocks ? events::Cost::Division : events::Cost::Gathering, events::Flow::Rearranging);

  std::vector<std::int64_t> offsets;
  for (const Piece& piece : repeats.pieces()) {
    const Region given = resolve(core, offset_rows.from(piece.first_repeat, piece.first / per_offset), piece.repeats,
                                 piece.count / per_offset, Use::Read);
    report_access(core, Use::Read, given);
    for (std::int64_t row = 0; row < given.rows; ++row) {
      const auto* first = reinterpret_cast<const std::uint32_t*>(given.view.at(row, 0));
      offsets.insert(offsets.end(), first, first + given.cols);
    }
  }
  const std::int64_t end = std::ranges::max(offsets) + bytes;
  const Region reach = resolve_unaligned(core, Operand::plain(Space::Ub, ElementType::U8, gather.base, end), 1, end);
  if (core.is_observed()) report_scattered_reads(core, reach, offsets, bytes);

  Scratch scratch;
  const Region all = scratch.rows(std::ssize(offsets), bytes, ElementType::U8);
  for (std::int64_t index = 0; index < all.rows; ++index)
    copy_element(all.view.data + index * bytes, reach.view.data + offsets[index], bytes);
  for (std::byte* next = all.view.data; const Piece& piece : repeats.pieces()) {
    const Region dst = repeats.region(gather.dst, piece);
    report_access(core, Use::Write, dst);
    copy_region(dst, Region::packed(std::exchange(next, next + dst.bytes()), dst, dst.element));
  }
}

void issue(Core& core, const Transpose& transpose) {
  if (core.defers(Pipe::V, transpose)) return;
  if (transpose.repeats <= 0) return;
  constexpr int kRows = std::tuple_size_v<Transpose::Blocks>;
  core.aim_at(Pipe::V);
  std::array<Region, kRows> src{};
  std::array<Region, kRows> dst{};
  for (int row = 0; row < kRows; ++row) {
    src[row] = blocks_at(core, transpose.src[row], transpose.src_pitch, transpose, transpose.from_high_half);
    dst[row] = blocks_at(core, transpose.dst[row], transpose.dst_pitch, transpose, transpose.to_high_half);
  }
  const std::int64_t bytes = src[0].cols;
  const std::int64_t cols = bytes / bytes_of(transpose.element);
  core.step({.pipe = Pipe::V,
             .amount = static_cast<std::uint64_t>(transpose.repeats * kRows * cols),
             .flow = events::Flow::Rearranging,
             .repeats = static_cast<std::uint32_t>(2 * transpose.repeats)});
  for (const Region& row : src) report_access(core, Use::Read, row);
  for (const Region& row : dst) report_access(core, Use::Write, row);
  if (core.is_checked()) report_turned_rows(core, dst, src, transpose.element);

  Scratch scratch;
  const Region matrix = scratch.rows(kRows, cols, transpose.element);
  const Region turned = scratch.rows(cols, kRows, transpose.element);
  for (std::int64_t repeat = 0; repeat < transpose.repeats; ++repeat) {
    for (int row = 0; row < kRows; ++row)
      std::memcpy(matrix.view.data + row * bytes, src[row].view.at(repeat, 0), bytes);
    copy_region(turned, matrix.transposed());
    for (int row = 0; row < kRows; ++row)
      std::memcpy(dst[row].view.at(repeat, 0), turned.view.data + row * bytes, bytes);
  }
}

}  // namespace tilepod::isa
