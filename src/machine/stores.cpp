#include "machine/stores.hpp"

#include "machine/operands.hpp"
#include "machine/region_moves.hpp"
#include "machine/value_checks.hpp"

namespace tilepod::machine {
namespace {

/// The same bytes, as the atomic mode takes them.
Region retyped(const Core& core, Region region, ElementType element) {
  if (size_of(region.element) != size_of(element)) {
    const std::int64_t row_bytes = region.cols * bytes_of(region.element);
    if (!region.has_plain_rows() || region.space == Space::L0C || row_bytes % bytes_of(element) != 0) {
      core.fail("the atomic mode is for {}, which does not fit rows of {} {}", name_of(element), region.cols,
                name_of(region.element));
    }
    region.view = {region.view.at(0, 0), {region.view.rows.stride}, {bytes_of(element)}};
    region.cols = row_bytes / bytes_of(element);
  }
  region.element = element;
  return region;
}

void store_atomically(Core& core, const Region& given, const Region& stored, bool rectifies) {
  const Registers& registers = core.registers;
  const ElementType element = element_of(registers.atomic_type());
  if (registers.is_inherited(Register::AtomicType) || registers.is_inherited(Register::AtomicOperation)) [[unlikely]] {
    core.violate(
        {Fault::Misuse,
         fmt::format("the store combines with what is there, as {}, by an atomic mode that {} has left set",
                     name_of(element), registers.earlier_kernel()),
         core.spelling().either(
             "call set_atomic_none() at the end of that kernel, or set the whole mode at the start of this one",
             "call SetAtomicNone() at the end of that kernel, or InitSocState() at the start of this one")});
  }
  const bool is_converted = stored.space == Space::L0C;
  if (is_converted && given.element != element)
    core.fail("the atomic mode is for {}, but the result is {}", name_of(element), name_of(given.element));
  const Region dst = retyped(core, given, element);
  const Region src = is_converted ? stored : retyped(core, stored, element);
  const auto how = static_cast<isa::Combination>(registers[Register::AtomicOperation]);
  report_access(core, Use::AtomicAdd, dst, how == isa::Combination::Add ? addends_of(core, src, element) : 0);
  const OverflowWatch overflow(core, dst, {src, dst});
  combine_into_region(how, dst, src, rectifies);
  overflow.check();
}

void report_write(Core& core, const Region& dst, const Region& src) {
  if (dst.space != Space::Global || !core.is_checked()) return report_access(core, Use::Write, dst);
  const bool is_one_copy = src.space == Space::Ub && size_of(dst.element) == size_of(src.element) && !src.is_empty() &&
                           src.is_one_run() && dst.is_one_run();
  report_access(core, Use::Write, dst, digest_of(core, src), events::Role::Operand,
                is_one_copy ? events::fill_of(src.view.at(0, 0), src.bytes()) : std::nullopt);
}

}  // namespace

void store(Core& core, const Region& dst, const Region& src, bool rectifies) {
  if (dst.space == Space::Global) core.non_finite.check_store(src);
  if (use_of_store(core, dst.space) == Use::AtomicAdd) {
    store_atomically(core, dst, src, rectifies);
    return announce_write(core, dst);
  }
  report_write(core, dst, src);
  if (src.space == Space::L0C) {
    const OverflowWatch overflow(core, dst, {src});
    convert_region(dst, src, rectifies);
    overflow.check();
  } else if (size_of(dst.element) != size_of(src.element)) {
    convert_region(dst, src);
  } else {
    copy_region(dst, src);
  }
  announce_write(core, dst);
}

}  // namespace tilepod::machine
