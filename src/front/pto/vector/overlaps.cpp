#include "front/pto/vector/overlaps.hpp"

#include "front/pto/vector/call.hpp"

namespace tilepod::front::vector {
namespace {

/// Pairs of operands, as two digits each. `t` is the tile for scratch.
struct Apart {
  std::string_view always = {};
  /// The vendor's documents or compiler keep these apart, but no harm is known.
  std::string_view by_custom = {};
};

Apart apart_in(const Call& call) {
  using enum VectorOp;
  const bool is_integer = call.format(0).element < ElementType::F16;
  switch (call.op()) {
    case TRECIP:
      return is_integer ? Apart{"", "01"} : Apart{"01"};
    case TDIVS:
      return is_integer || !call.has(kScalarFirst) ? Apart{} : Apart{"01"};
    case TANDS:
    case TORS:
    case TFMODS:
      return {"01"};
    case TFMOD:
    case TGATHERB:
    case TSCATTER:
      return {"01 02"};
    case TXORS:
    case TREMS:
    case TPOWS:
      return call.op() == TPOWS && is_integer ? Apart{} : Apart{"01 0t 1t"};
    case TXOR:
      return {"0t 1t 2t", "01 02"};
    case TREM:
      return {"01 02 0t 1t 2t"};
    case TPRELU:
      return {"01 0t 1t", "02 2t"};
    case TPOW:
      return is_integer ? Apart{} : Apart{"02 1t 2t", "01 0t"};
    case TRSQRT:
      return {"0t 1t"};
    case TSEL:
      return {"01 0t 1t 2t 3t"};
    case TSELS:
      return {"01 1t 2t"};
    case TROWSUM:
    case TROWPROD:
    case TROWMAX:
    case TROWMIN:
      return {is_integer || call.op() == TROWPROD ? "0t 1t" : "0t", "01"};
    case TTRANS:
      return transposes_in_groups(call) ? Apart{"1t"} : Apart{"01"};
    case TGATHER:
      return call.tiles() == 3 ? Apart{"01 1t"} : Apart{};
    case TADDDEQRELU:
      return {"1t"};
    case TROWEXPANDADD:
    case TROWEXPANDSUB:
    case TROWEXPANDMUL:
    case TROWEXPANDDIV:
    case TROWEXPANDMAX:
    case TROWEXPANDMIN:
    case TROWEXPANDEXPDIF:
      if (call.format(1).row_major && call.format(2).row_major) return {};
      return call.format(1).row_major ? Apart{"0t 1t", "02"} : Apart{"0t 2t", "01"};
    case TSORT32:
      return {"01 02 0t 2t"};
    case TMRGSORT:
      return {call.tiles() == 2 ? "01" : call.tiles() == 4 ? "12 13" : call.tiles() == 5 ? "12 13 14" : "12 13 14 15"};
    case TDEQUANT:
      return {"01 02 03"};
    case TCOLARGMAX:
    case TCOLARGMIN:
      return {"01 0t 1t"};
    default:
      return {};
  }
}

std::int64_t offset_in_ub(const Call& call, const std::byte* byte) { return byte - call.core().buffer_base(Space::Ub); }

std::optional<machine::Violation> first_overlap(const Call& call, std::string_view pairs, const char* consequence) {
  const auto tile_of = [&](char digit) { return digit == 't' ? call.tiles() : digit - '0'; };
  const auto name_of = [](char digit) {
    return digit == '0' ? "the destination" : digit == 't' ? "the tile for scratch" : fmt::format("source {}", digit);
  };
  for (std::size_t at = 0; at < pairs.size(); at += 3) {
    const Footprint& one = call.footprint(tile_of(pairs[at]));
    const Footprint& other = call.footprint(tile_of(pairs[at + 1]));
    if (const std::byte* shared = one.first_shared_with(other)) {
      return machine::Violation{Fault::Misuse,
                                fmt::format("{} at offset {} of UB and {} at {} share bytes from {} on, {}",
                                            name_of(pairs[at]), offset_in_ub(call, one.first), name_of(pairs[at + 1]),
                                            offset_in_ub(call, other.first), offset_in_ub(call, shared), consequence),
                                "give each its own range of UB with TASSIGN"};
    }
  }
  return std::nullopt;
}

}  // namespace

Footprint Footprint::of(const Region& region) {
  if (region.is_empty()) return {};
  const Region lines = region.has_plain_rows() ? region : region.transposed();
  return {machine::first_byte(lines), lines.rows, lines.cols * element_bytes(lines), lines.view.rows.stride};
}

std::byte* Footprint::first_shared_with(const Footprint& other) const {
  if (runs == 0 || other.runs == 0 || end() <= other.first || other.end() <= first) return nullptr;
  for (std::int64_t mine = 0, theirs = 0; mine < runs && theirs < other.runs;) {
    if (run(mine) + run_bytes <= other.run(theirs)) {
      ++mine;
    } else if (other.run(theirs) + other.run_bytes <= run(mine)) {
      ++theirs;
    } else {
      return std::max(run(mine), other.run(theirs));
    }
  }
  return nullptr;
}

void check_operands_are_apart(const Call& call) {
  const Apart apart = apart_in(call);
  if (const auto overlap =
          first_overlap(call, apart.always, "but the 910 takes several passes, and overwrites what it still needs")) {
    return call.core().violate(*overlap);
  }
  if (!call.core().is_checked()) return;
  if (const auto overlap = first_overlap(call, apart.by_custom, "which the vendor does not promise to work"))
    call.core().report(*overlap, machine::Severity::Warning);
}

void check_source_is_read_first(const Call& call, const Region& dst, const Region& src) {
  const Footprint written = Footprint::of(dst);
  const Footprint read{machine::first_byte(src), src.rows, src.cols * element_bytes(src), src.view.rows.stride};
  // A repeat reads all that it needs before it writes.
  if (written.end() - written.first <= kRepeatBytes) return;
  const bool gains_in_a_row =
      written.run_bytes > kRepeatBytes && (written.first > read.first || written.run_bytes > read.run_bytes);
  for (std::int64_t row = 0; row < written.runs; ++row) {
    const std::int64_t unread = gains_in_a_row && written.run(row) >= read.run(row) ? row : row + 1;
    const Footprint rest{read.run(unread), read.runs - unread, read.run_bytes, read.pitch};
    if (const std::byte* shared = Footprint{written.run(row), 1, written.run_bytes, 0}.first_shared_with(rest)) {
      return call.core().violate(
          {Fault::Misuse,
           fmt::format("row {} of the destination at offset {} of UB overwrites byte {}, before the chip has read it "
                       "from the source at {}",
                       row, offset_in_ub(call, written.first), offset_in_ub(call, shared),
                       offset_in_ub(call, read.first)),
           "give the destination its own range of UB, or the source's address, type and pitch"});
    }
  }
}

}  // namespace tilepod::front::vector
