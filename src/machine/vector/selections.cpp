// The operations that write or read a bit for each element.
#include <cstring>
#include "machine/vector/repeats.hpp"
#include "simd/masks.hpp"

namespace tilepod::machine {
namespace {

simd::Comparison comparison_of(isa::Comparison comparison) {
  using enum simd::Comparison;
  static constexpr std::array kByOperator = {Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual};
  return kByOperator.at(static_cast<int>(comparison));
}

using CompareBits = std::array<std::uint64_t, 2>;

CompareBits compare_bits(const Core& core) {
  return {core.registers[Register::CompareLow], core.registers[Register::CompareHigh]};
}

void set_compare_bits(Core& core, const CompareBits& bits) {
  core.registers.set(Register::CompareLow, bits[0]);
  core.registers.set(Register::CompareHigh, bits[1]);
}

bool bit_at(const void* bits, std::int64_t index) {
  return (static_cast<const std::uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

void set_bit(void* bits, std::int64_t index, bool value) {
  std::uint8_t& eight = static_cast<std::uint8_t*>(bits)[index / 8];
  eight = (eight & ~(1U << index % 8)) | (value ? 1U << index % 8 : 0);
}

/// The bytes that hold a piece's bits, where each repeat's follow those of the one before.
Region bytes_of_bits(Core& core, isa::Address address, const Repeats& repeats, const Piece& piece) {
  const auto rows = isa::Operand::plain(Space::Ub, ElementType::U8, address, repeats.elements_in_repeat() / 8);
  return resolve(core, rows.from(piece.first_repeat, piece.first / 8), piece.repeats,
                 isa::divide_up(piece.first + piece.count, 8) - piece.first / 8, Use::Read);
}

/// The same bits, with the piece's first at the start of each row.
simd::Input aligned_bits(simd::Input bytes, const Piece& piece, Scratch& scratch) {
  if (piece.first % 8 == 0) return bytes;
  const Region shifted = scratch.rows(piece.repeats, isa::divide_up(piece.count, 8), ElementType::U8);
  for (std::int64_t row = 0; row < piece.repeats; ++row) {
    for (std::int64_t bit = 0; bit < piece.count; ++bit) {
      set_bit(shifted.view.at(row, 0), bit,
              bit_at(static_cast<const std::byte*>(bytes.data) + row * bytes.pitch, piece.first % 8 + bit));
    }
  }
  return in(shifted);
}

/// Whether a pattern other than 0 keeps an element.
bool keeps(int pattern, std::int64_t element) {
  return pattern == 7 || (pattern <= 2 ? element % 2 == pattern - 1 : element % 4 == pattern - 3);
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Compare& compare) {
  if (core.defers(Pipe::V, compare)) return;
  const Repeats repeats(core, compare.repeats, compare.dst ? Masking::Ignored : Masking::Obeyed,
                        {compare.a, compare.scalar ? compare.a : compare.b});
  if (repeats.is_empty()) return;
  repeats.step();
  Scratch scratch;
  const Region a = repeats.read_all(compare.a, 0, scratch);
  const simd::Input b = compare.scalar ? everywhere(&*compare.scalar) : in(repeats.read_all(compare.b, 0, scratch));
  const Region bits = compare.dst ? bytes_of_bits(core, *compare.dst, repeats, {0, a.rows, 0, a.cols})
                                  : scratch.rows(a.rows, a.cols / 8, ElementType::U8);
  if (compare.dst) report_access(core, Use::Write, bits);
  simd::compare(comparison_of(compare.comparison), a.element, extent_of(a), out(bits), in(a), b);
  if (compare.dst) return;
  CompareBits held = compare_bits(core);
  for (const Piece& piece : repeats.pieces()) {
    for (std::int64_t bit = piece.first; bit < piece.first + piece.count; ++bit)
      set_bit(held.data(), bit, bit_at(bits.view.at(piece.first_repeat + piece.repeats - 1, 0), bit));
  }
  set_compare_bits(core, held);
}

void issue(Core& core, const Select& select) {
  if (core.defers(Pipe::V, select)) return;
  const bool has_scalar = select.mode == Select::Register::Scalar;
  const Repeats repeats(core, select.repeats, Masking::Obeyed,
                        {select.dst, select.a, has_scalar ? select.a : select.b});
  if (repeats.is_empty()) return;
  repeats.step(events::Cost::Plain, events::Flow::Rearranging);
  const CompareBits held = compare_bits(core);
  Scratch scratch;
  for (const Piece& piece : repeats.pieces()) {
    const Region dst = repeats.region(select.dst, piece);
    const auto read = [&](const Region& region) {
      report_access(core, Use::Read, region);
      return in(scratch.apart_from(dst, region));
    };
    const simd::Input a = read(repeats.region(select.a, piece));
    const simd::Input b = has_scalar ? everywhere(held.data()) : read(repeats.region(select.b, piece));
    const simd::Input bits = select.mode == Select::Register::Bits
                                 ? simd::Input{reinterpret_cast<const std::byte*>(held.data()) + piece.first / 8, 0}
                                 : read(bytes_of_bits(core, has_scalar ? select.b.address : held[0], repeats, piece));
    report_access(core, Use::Write, dst);
    simd::select(dst.element, extent_of(dst), out(dst), aligned_bits(bits, piece, scratch), a, b);
  }
}

void issue(Core& core, const MoveCompareBits& move) {
  if (core.defers(Pipe::V, move)) return;
  CompareBits held = compare_bits(core);
  core.aim_at(Pipe::V);
  const Region bytes = resolve_bytes(core, move.address, sizeof held);
  core.step({Pipe::V, sizeof held});
  report_access(core, move.to_register ? Use::Read : Use::Write, bytes);
  move.to_register ? std::memcpy(held.data(), bytes.view.data, sizeof held)
                   : std::memcpy(bytes.view.data, held.data(), sizeof held);
  set_compare_bits(core, held);
}

void issue(Core& core, const Compress& compress) {
  if (core.defers(Pipe::V, compress)) return;
  if (compress.pattern < 0 || compress.pattern > 7)
    core.fail("the pattern is {}, but must be from 0 to 7", compress.pattern);
  const Repeats repeats(core, compress.repeats,
                        core.registers.has(kCounterMode) ? Masking::CountsEachRepeat : Masking::Ignored,
                        {compress.src});
  core.registers.set(Register::KeptCount, 0);
  if (repeats.is_empty()) return;
  repeats.step(events::Cost::Plain, events::Flow::Rearranging);
  Scratch scratch;
  const Region src = repeats.read_all(compress.src, 0, scratch);
  const std::int64_t count = repeats.pieces().back().first + repeats.pieces().back().count;
  const Region bits =
      resolve(core, Operand::plain(Space::Ub, ElementType::U8, compress.bits, compress.bits_pitch * kBlockBytes),
              compress.pattern == 0 ? src.rows : 0, divide_up(count, 8), Use::Read);
  report_access(core, Use::Read, bits);
  const std::int64_t size = bytes_of(src.element);
  std::int64_t kept = 0;
  for (std::int64_t repeat = 0; repeat < src.rows; ++repeat) {
    for (std::int64_t element = 0; element < count; ++element) {
      if (compress.pattern == 0 ? bit_at(bits.view.at(repeat, 0), element) : keeps(compress.pattern, element))
        copy_element(src.view.data + size * kept++, src.view.at(repeat, element), size);
    }
  }
  const Region dst = resolve_bytes(core, compress.dst, kept * size);
  report_access(core, Use::Write, dst);
  std::memcpy(dst.view.data, src.view.data, dst.bytes());
  core.registers.set(Register::KeptCount, kept);
  core.registers.has_result_in_flight = true;
}

}  // namespace tilepod::isa
