// Sums and extremes within each repeat.
#include <cstring>
#include "machine/value_checks.hpp"
#include "machine/vector/repeats.hpp"

namespace tilepod::machine {
namespace {

using Result = isa::Reduce::Result;

std::uint64_t bits_at(const Region& region, std::int64_t row) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, region.view.at(row, 0), size_of(region.element));
  return bits;
}

/// `results` and `indices` have one for each repeat.
void keep_in_register(Core& core, simd::BinaryOp op, const Region& results, const std::vector<std::int64_t>& indices,
                      std::int64_t elements) {
  core.registers.has_result_in_flight = true;
  Scratch scratch;
  const Region total = scratch.copy_of(results.part(0, 0, 1, 1));
  for (std::int64_t repeat = 1; repeat < results.rows; ++repeat)
    compute(op, total, in(total), everywhere(results.view.at(repeat, 0)));
  if (op == simd::BinaryOp::Add) return core.registers.set(Register::Sum, bits_at(total, 0));
  const std::int64_t repeat = first_positions(scratch.copy_of(results.transposed()), total).front();
  core.registers.set(Register::Extreme,
                     bits_at(total, 0) | static_cast<std::uint64_t>(repeat * elements + indices[repeat]) << 32);
}

/// A row for each repeat, as it is stored.
Region with_indices(Result result, const Region& values, const std::vector<std::int64_t>& indices, Scratch& scratch) {
  const bool is_pair = result != Result::Index;
  const Region records = scratch.rows(values.rows, is_pair ? 2 : 1, is_pair ? values.element : ElementType::U32);
  const std::int64_t index_at = result == Result::ValueAndIndex ? 1 : 0;
  if (is_pair) copy_region(records.part(0, 1 - index_at, values.rows, 1), values);
  for (std::int64_t repeat = 0; repeat < values.rows; ++repeat)
    write_integer(records, repeat, index_at, indices[repeat]);
  return records;
}

/// A group with no admitted element writes nothing.
void write_results(Core& core, const isa::Reduce& reduce, const Repeats& repeats, const Region& results,
                   std::int64_t group) {
  const std::int64_t per_group = results.cols * group / repeats.elements_in_repeat();
  const auto rows = isa::Operand::plain(Space::Ub, results.element, reduce.dst,
                                        reduce.dst_pitch * results.cols * bytes_of(results.element));
  for (const Piece& piece : repeats.pieces()) {
    const std::int64_t first = piece.first / group * per_group;
    const std::int64_t count = isa::divide_up(piece.first + piece.count, group) * per_group - first;
    const Region dst = resolve_unaligned(core, rows.from(piece.first_repeat, first), piece.repeats, count);
    report_access(core, Use::Write, dst);
    if (core.is_checked()) {
      const std::int64_t head = piece.first % group == 0 ? 0 : std::min(piece.count, group - piece.first % group);
      const Region src = repeats.region(reduce.src, piece);
      const std::int64_t whole = head > 0 ? per_group : 0;
      report_flow(core, dst.part(0, 0, dst.rows, per_group), src.part(0, 0, src.rows, head), Reach::Row);
      report_flow(core, dst.part(0, whole, dst.rows, count - whole), src.part(0, head, src.rows, src.cols - head),
                  count - whole == per_group ? Reach::Row : Reach::SamePlace, static_cast<int>(group));
    }
    copy_region(dst, results.part(piece.first_repeat, first, piece.repeats, count));
  }
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Reduce& reduce) {
  if (core.defers(Pipe::V, reduce)) return;
  const Repeats repeats(core, reduce.repeats, Masking::Obeyed, {reduce.src});
  if (repeats.is_empty()) return;
  const simd::BinaryOp op = extreme_or_sum(reduce.op);
  const std::int64_t elements = repeats.elements_in_repeat();
  const std::int64_t group = reduce.group == Reduce::Group::Repeat  ? elements
                             : reduce.group == Reduce::Group::Block ? elements / kBlocksInRepeat
                                                                    : 2;

  const bool is_slow = reduce.group == Reduce::Group::Repeat ||
                       (reduce.group == Reduce::Group::Block && size_of(reduce.src.element) == 2);
  repeats.step(is_slow ? events::Cost::Reduction : events::Cost::Plain, events::Flow::Rearranging);
  if (op == simd::BinaryOp::Add && core.is_checked()) core.non_finite.arm(NonFiniteWatch::Kind::Arithmetic);
  Scratch scratch;
  const Region src = repeats.read_all(reduce.src, identity_of(op, reduce.src.element), scratch);
  // Transposed, so that the CPU's vectors run across the repeats.
  const Region values = fold_neighbours(op, scratch.copy_of(src.transposed()), elements / group).transposed();
  if (op == simd::BinaryOp::Add && core.is_checked() && is_finite(src)) report_overflow_in(core, values);
  const bool has_indices = op != simd::BinaryOp::Add && reduce.group == Reduce::Group::Repeat;
  const std::vector indices = has_indices ? first_positions(src, values) : std::vector<std::int64_t>();
  if (has_indices || reduce.result == Result::Register) keep_in_register(core, op, values, indices, elements);
  if (reduce.result == Result::Register) return;
  write_results(core, reduce, repeats,
                reduce.result == Result::Value ? values : with_indices(reduce.result, values, indices, scratch), group);
}

}  // namespace tilepod::isa
