// Sums and extremes.
#include "front/ascend_c/masks.hpp"
#include "front/ascend_c/regions.hpp"
#include "machine/value_checks.hpp"
#include "machine/vector/repeats.hpp"

namespace tilepod::ascend_c {
namespace {

using AscendC::ReduceType;

isa::Arithmetic arithmetic_of(ReduceType type) {
  return type == ReduceType::SUM   ? isa::Arithmetic::Add
         : type == ReduceType::MAX ? isa::Arithmetic::Max
                                   : isa::Arithmetic::Min;
}

Region results_at(const Call& call, const Tensor& dst, std::int64_t count) {
  call.expect(dst, "the destination", Space::Ub);
  return machine::resolve_unaligned(call.core, Operand::plain(Space::Ub, dst.element, dst.address, 0), 1, count);
}

/// The repeats' sums gather in a register, and the scalar unit stores it.
void sum_through_register(const Call& call, const Masked& masked, const Tensor& dst, const Tensor& src) {
  call.issue(isa::SetRegister{Register::Sum, 0});
  call.issue(isa::Reduce{isa::Arithmetic::Add, isa::Reduce::Group::Repeat, isa::Reduce::Result::Register, 1,
                         dst.address, 1, masked.a(src)});
  call.order(Pipe::V, Pipe::S);
  const Region sum = results_at(call, dst, 1);
  call.core.step({Pipe::S, 1});
  machine::report_access(call.core, Use::Write, sum);
  if (call.core.is_checked()) {
    const std::int64_t count = isa::bits_of(call.core.registers[Register::MaskLow], 0, 32);
    machine::report_flow(call.core, sum, row_of(call, src, count), events::Reach::Everything);
  }
  machine::write_integer(sum, 0, 0, static_cast<std::int64_t>(call.value_of(Register::Sum)));
  call.order(Pipe::S, Pipe::V);
  call.order(Pipe::S, Pipe::Mte3);
}

void reduce_repeats(const Call& call, ReduceType type, const Tensor& dst, const isa::VectorOperand& src,
                    const Tensor& scratch, bool gives_index, std::int64_t given_repeats) {
  const machine::Repeats repeats(call.core, given_repeats, machine::Masking::Obeyed, {src});
  if (repeats.is_empty()) return;
  const simd::BinaryOp op = machine::extreme_or_sum(arithmetic_of(type));
  machine::Scratch room;
  repeats.step(events::Cost::Reduction, events::Flow::Rearranging);
  const Region all = repeats.read_all(src, machine::identity_of(op, src.element), room);
  const Region partial = fold_rows(op, all, room);
  const Region total = fold_rows(op, partial.transposed(), room);
  if (type == ReduceType::SUM && call.core.is_checked() && machine::is_finite(all))
    machine::report_overflow_in(call.core, total);
  if (repeats.count() > 1) {
    // The scratch holds each repeat's result, and an extreme has its index beside it.
    const Region kept = row_of(call, scratch, repeats.count() * (type == ReduceType::SUM ? 1 : 2));
    machine::report_access(call.core, Use::Write, kept);
    machine::fill(kept, ~std::uint64_t{0});
    call.issue(isa::Barrier{Pipe::V});
    call.core.step({Pipe::V, static_cast<std::uint64_t>(kept.cols), events::Cost::Plain, events::Flow::Rearranging});
    machine::report_access(call.core, Use::Read, kept);
  }
  const Region results = results_at(call, dst, gives_index ? 2 : 1);
  machine::report_access(call.core, Use::Write, results);
  for (const machine::Piece& piece : repeats.pieces())
    machine::report_flow(call.core, results, repeats.region(src, piece), events::Reach::Everything);
  machine::copy_region(results.part(0, 0, 1, 1), total);
  if (!gives_index) return;
  Region flat = all;
  flat.cols *= std::exchange(flat.rows, 1);
  machine::write_integer(results, 0, 1, machine::first_positions(flat, total).front());
}

}  // namespace

void on_vector::reduce(const char* name, ReduceType type, Group group, AscendC::ReduceOrder order, Tensor dst,
                       Tensor src, Extent extent, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {
  TILEPOD_BEGIN_ON_VECTOR(name, dst, src);
  expect_type(call, src, kFloats);
  call.expect(dst, "the destination", Space::Ub);
  const Masked masked(
      call, extent,
      Pitches(1, 1, call.field("srcBlkStride", src_block, 16), call.field("srcRepStride", src_repeat, 16)), src);
  const bool has_indices = type != ReduceType::SUM && group == Group::Repeat;
  call.issue(isa::Reduce{arithmetic_of(type), isa::Reduce::Group(group),
                         has_indices ? isa::Reduce::Result(order) : isa::Reduce::Result::Value, masked.repeats(),
                         dst.address, call.field("dstRepStride", dst_repeat, 16), masked.a(src)});
}

void on_vector::reduce_all(ReduceType type, Tensor dst, Tensor src, Tensor scratch, bool gives_index, Extent extent,
                           int32_t src_repeat) {
  TILEPOD_BEGIN_ON_VECTOR(type == ReduceType::SUM   ? "ReduceSum"
                          : type == ReduceType::MAX ? "ReduceMax"
                                                    : "ReduceMin",
                          dst, src, scratch);
  expect_type(call, src, kFloats);
  const std::int64_t given_repeats = std::exchange(extent.repeats, 1);  // the library splits them
  const Masked masked(call, extent, Pitches(1, 1, 1, call.field("srcRepStride", src_repeat, 16)), src);
  if (type == ReduceType::SUM && masked.is_counted()) return sum_through_register(call, masked, dst, src);
  call.core.on_pipe(Pipe::V, [=, from = masked.a(src)] {
    reduce_repeats(call, type, dst, from, scratch, gives_index, given_repeats);
  });
}

}  // namespace tilepod::ascend_c
