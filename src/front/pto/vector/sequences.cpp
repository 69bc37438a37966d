#include "front/pto/vector/sequences.hpp"

#include "front/pto/vector/call.hpp"
#include "machine/vector/repeats.hpp"

namespace tilepod::front::vector {
namespace {

using isa::Register;
using Mask = Sequence::Mask;
using Sync = Sequence::Sync;

constexpr std::uint64_t kFullMask = ~std::uint64_t{0};

std::int64_t valid_row_bytes(const Call& call, int tile) {
  return call.valid(tile).cols * bytes_of(call.format(tile).element);
}

/// The bits of the mask that the instruction takes as it finds them: it sets its own for less than a repeat.
std::pair<std::uint64_t, std::uint64_t> bits_assumed(const Call& call, Mask mask) {
  const std::int64_t size = std::max(bytes_of(call.format(0).element), bytes_of(call.format(call.tiles() - 1).element));
  const auto [rows, cols] = call.valid(0);
  const bool has_whole_repeats =
      cols * size >= kRepeatBytes || (cols == call.whole(0).cols && rows * cols * size >= kRepeatBytes);
  if (mask != Mask::Assumed || !has_whole_repeats) return {0, 0};
  return {size < 4 ? kFullMask : 0, kFullMask};
}

void check_mask(const Call& call, Mask mask) {
  Core& core = call.core();
  const machine::Registers& registers = core.registers;
  const bool counts = registers.has(isa::kCounterMode);
  const auto [high, low] = bits_assumed(call, mask);
  if (!counts && (registers[Register::MaskHigh] & high) == high && (registers[Register::MaskLow] & low) == low) return;
  if (machine::check_mask_is_own(core)) {
    core.violate({Fault::Misuse,
                  counts ? "it counts on the vector unit's normal mode, but the kernel has set counter mode"
                         : fmt::format("it counts on a full vector mask, but the kernel has set {:#x}, {:#x}",
                                       registers[Register::MaskHigh], registers[Register::MaskLow]),
                  "call set_mask_norm() and set_vector_mask(-1, -1) before it"});
  }
}

void drain_through_scalar_unit(Core& core) {
  isa::order(core, Pipe::V, Pipe::S, 0);
  isa::order(core, Pipe::S, Pipe::V, 0);
}

}  // namespace

bool is_one_broadcast(const Call& call) {
  const TileFormat& dst = call.format(0);
  const TileFormat& src = call.format(1);
  const auto is_fixed = [&](int tile) {
    const TileFormat& format = call.format(tile);
    return !format.rows_are_dynamic && !format.cols_are_dynamic && call.valid(tile) == call.whole(tile);
  };
  const std::int64_t size = bytes_of(dst.element);
  return size > 1 && is_fixed(0) && is_fixed(1) && dst.cols * size == kBlockBytes &&
         (src.row_major ? src.rows : src.cols) == 1 && src.rows * src.cols == dst.rows;
}

bool transposes_in_groups(const Call& call) {
  const ElementType element = call.format(1).element;
  return call.whole(0).cols % rows_turned_at_once(element) == 0 &&
         call.whole(1).cols * bytes_of(element) / kBlockBytes <= 255;
}

Sequence sequence_of(const Call& call) {
  using enum VectorOp;
  const bool is_integer = call.format(0).element < ElementType::F16;
  constexpr Sequence kScalarLoop{Mask::Unused, Sync::ScalarLoopBetweenFlags};
  switch (call.op()) {
    case TSHL:
    case TSHR:
      return kScalarLoop;
    case TDIVS:
    case TRECIP:
      return is_integer ? kScalarLoop : Sequence{Mask::Assumed};
    case TPOW:
    case TPOWS:
      return is_integer ? kScalarLoop : Sequence{Mask::Restored, Sync::FlagsAfter};
    case TSCATTER:
      return {Mask::Restored, Sync::ScalarLoopBetweenFlags};
    case TTRANS:
      return transposes_in_groups(call) ? Sequence{} : kScalarLoop;
    case TROWEXPAND:
      return is_one_broadcast(call) ? Sequence{} : Sequence{Mask::Restored, Sync::FlagsBefore};
    case TCONCAT:
      return {Mask::Unused,
              call.tiles() > 3 || valid_row_bytes(call, 1) % kBlockBytes != 0 ? Sync::FlagToScalarBefore : Sync::None};
    case TSELS:
      return {Mask::Restored, Sync::FlagFromScalarBefore};
    case TROWPROD:
      return {Mask::Restored, Sync::FlagsAfter};
    case TROWSUM:
    case TROWMAX:
    case TROWMIN:
      return is_integer ? Sequence{Mask::Restored, Sync::FlagsAfter} : Sequence{Mask::ModeAssumed, Sync::BarrierAfter};
    case TROWARGMAX:
    case TROWARGMIN:
      return {Mask::Restored,
              valid_row_bytes(call, call.tiles() - 1) > kRepeatBytes ? Sync::FlagsAfter : Sync::BarrierAfter};
    case TCOLSUM:
    case TREM:
    case TREMS:
    case TFMOD:
    case TFMODS:
    case TTRI:
      return {Mask::Restored, Sync::BarrierAfter};
    case TCOLMAX:
    case TCOLMIN:
    case TCOLPROD:
      return {Mask::ModeAssumed, Sync::BarrierAfter};
    case TCOLARGMAX:
    case TCOLARGMIN:
    case TADDDEQRELU:
    case TPAIRREDUCESUM:
      return {Mask::Assumed, Sync::BarrierAfter};
    case TCI:
      return call.has(kHasTmp) ? Sequence{Mask::Restored, Sync::BarrierAfter} : Sequence{};
    case TFILLPAD:
    case TFILLPAD_INPLACE:
    case TFILLPAD_EXPAND:
      return {Mask::Restored, bytes_of(call.format(0).element) == 1 ? Sync::FlagToScalarBefore : Sync::None};
    case TRSQRT:
      return {call.has(kHasTmp) ? Mask::Restored : Mask::Assumed};
    case TPRELU:
      return {Mask::ModeAssumed};
    case TANDS:
    case TORS:
    case TXORS:
    case TEXPANDS:
    case TCMP:
    case TCMPS:
    case TSEL:
    case TGATHER:
      return {Mask::Restored};
    case TSORT32:
      return {call.valid(1).cols % 32 != 0 ? Mask::Restored : Mask::Unused, Sync::BarrierAfter};
    case TQUANT:
      return {Mask::Assumed, Sync::BarrierAfter};
    case TDEQUANT:
      return {Mask::Assumed, Sync::FlagsBefore};
    case TCOLEXPAND:
    case TGATHERB:
      return {};
    default:
      return {Mask::Assumed};
  }
}

void begin_sequence(Call& call, Sequence sequence) {
  Core& core = call.core();
  if (!core.registers.admits_everything() && sequence.mask != Mask::Unused) [[unlikely]] {
    if (sequence.mask != Mask::Restored) check_mask(call, sequence.mask);
    issue(core, isa::SetRegister{Register::Control, 0, isa::kCounterMode});
    issue(core, isa::SetRegister{Register::MaskLow, kFullMask});
    issue(core, isa::SetRegister{Register::MaskHigh, kFullMask});
  }
  if (sequence.sync == Sync::FlagToScalarBefore) isa::order(core, Pipe::V, Pipe::S, 0);
  if (sequence.sync == Sync::FlagFromScalarBefore) isa::order(core, Pipe::S, Pipe::V, 0);
  if (sequence.sync == Sync::FlagsBefore) drain_through_scalar_unit(core);
  if (sequence.sync == Sync::ScalarLoopBetweenFlags) isa::order(core, Pipe::V, Pipe::S, 0);
}

void end_sequence(Call& call, Sequence sequence) {
  Core& core = call.core();
  if (sequence.sync == Sync::ScalarLoopBetweenFlags) isa::order(core, Pipe::S, Pipe::V, 0);
  if (sequence.sync == Sync::FlagsAfter) drain_through_scalar_unit(core);
  if (sequence.sync == Sync::BarrierAfter) issue(core, isa::Barrier{Pipe::V});
}

}  // namespace tilepod::front::vector
