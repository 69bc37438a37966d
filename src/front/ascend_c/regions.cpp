#include "front/ascend_c/regions.hpp"

#include <bit>

#include "front/ascend_c/masks.hpp"
#include "machine/operands.hpp"

namespace tilepod::ascend_c {
namespace {

/// How much scratch the vendor's code takes is not public, so this is a guess on the low side.
Region used_scratch(const Call& call, const Tensor& given, std::int64_t bytes) {
  if (!exists(given) && State::of(call.core).pipe.number == 0) {
    call.core.fail(
        {Fault::Misuse, "it takes its scratch from the TPipe, and there is none", "pass it a tensor for scratch"});
  }
  const Tensor scratch = exists(given) ? given : unreserved(TPosition::VECCALC);
  if (!exists(given) && call.core.is_observed()) State::of(call.core).add_operand(scratch);
  if (!exists(given) && scratch.bytes == 0) {
    call.core.violate(
        {Fault::OutOfBounds,
         "it takes its scratch from the part of UB that the TPipe has not handed out, and nothing is left",
         "leave some of UB free, or pass it a tensor for scratch"});
  }
  return machine::resolve_bytes(call.core, scratch.address, std::min<std::int64_t>(scratch.bytes, bytes));
}

}  // namespace

Region rows_of(const Call& call, const Tensor& tensor, Rows shape) {
  call.expect(tensor, "an operand", Space::Ub);
  call.core.aim_at(Pipe::V);
  return machine::resolve(
      call.core, Operand::plain(Space::Ub, tensor.element, tensor.address, shape.pitch * bytes_of(tensor.element)),
      shape.rows, shape.cols, Use::Read);
}

Region as_floats(const Region& region, machine::Scratch& scratch) {
  const Region floats = scratch.rows(region.rows, region.cols, ElementType::F32);
  if (!region.is_empty()) machine::convert_region(floats, region);
  return floats;
}

void write_converted(const Region& dst, const Region& values) {
  if (!dst.is_empty()) machine::convert_region(dst, values);
}

void write_progression(const Region& dst, double first, double step) {
  machine::Scratch scratch;
  const bool is_real = dst.element >= ElementType::F16;
  const Region values = is_real ? scratch.rows(1, dst.cols, ElementType::F32) : dst;
  for (std::int64_t col = 0; col < dst.cols; ++col) {
    const double value = first + step * static_cast<double>(col);
    machine::write_integer(
        values, 0, col,
        is_real ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : static_cast<std::int64_t>(value));
  }
  if (is_real) write_converted(dst, values);
}

std::int64_t Passes::elements() const {
  std::int64_t most = 0;
  for (const Regions* operands : {&reads, &writes}) {
    for (const Region& operand : *operands) most = std::max(most, operand.rows * operand.cols);
  }
  return most;
}

std::optional<Region> begin_passes(const Call& call, const Passes& passes) {
  rest_mask(call.core);
  const std::int64_t bytes = passes.elements() * bytes_of(ElementType::F32);
  if (passes.scratch == nullptr || bytes == 0) return std::nullopt;
  return used_scratch(call, *passes.scratch, std::min(bytes, isa::kRepeatBytes));
}

void report_passes(Core& core, const Passes& passes, const std::optional<Region>& scratch) {
  const std::int64_t elements = passes.elements();
  if (elements == 0) return;
  const auto step = [&](int count, std::span<const Region> written) {
    const std::int64_t repeats = isa::divide_up(elements * bytes_of(ElementType::F32), isa::kRepeatBytes);
    core.step({.pipe = Pipe::V,
               .amount = static_cast<std::uint64_t>(elements),
               .flow = passes.flow,
               .repeats = static_cast<std::uint32_t>(count * repeats)});
    if (passes.arithmetic && core.is_checked() && written.data() == passes.writes.data())
      core.non_finite.arm(*passes.arithmetic);
    for (const Region& read : passes.reads) machine::report_access(core, Use::Read, read);
    for (const Region& write : written) machine::report_access(core, Use::Write, write);
  };
  const std::span<const Region> results(passes.writes.data(), passes.writes.size());
  if (!scratch) return step(passes.count, results);
  step(std::max(passes.count - 1, 1), {&*scratch, 1});
  issue(core, isa::Barrier{Pipe::V});
  step(1, results);
}

Region fold_rows(simd::BinaryOp op, const Region& rows, machine::Scratch& scratch) {
  // Transposed, so that one SIMD instruction works on several rows' results.
  const Region turned =
      scratch.rows(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(rows.cols)), rows.rows, rows.element);
  machine::copy_region(turned.part(0, 0, rows.cols, rows.rows), rows.transposed());
  if (turned.rows > rows.cols) {
    machine::fill(turned.part(rows.cols, 0, turned.rows - rows.cols, rows.rows),
                  machine::identity_of(op, rows.element));
  }
  return scratch.copy_of(machine::fold_neighbours(op, turned).transposed());
}

}  // namespace tilepod::ascend_c
