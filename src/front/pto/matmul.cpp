// TMATMUL and its kin.
#include "front/pto/tiles.hpp"
#include "tilepod/front/tiles.hpp"

namespace tilepod::front {

void matmul(const TileRef& dst, const TileRef* addend, const TileRef& a, const TileRef& b, isa::UnitFlag unit_flag) {
  using Start = isa::Multiply::Start;
  const Start start = addend == nullptr                      ? Start::Zero
                      : addend->format->space == Space::Bias ? Start::Bias
                                                             : Start::Accumulator;
  Core& core = Core::begin(start == Start::Bias   ? "TMATMUL_BIAS"
                           : start == Start::Zero ? "TMATMUL"
                                                  : "TMATMUL_ACC",
                           TILEPOD_CALLER);
  if (start == Start::Accumulator && addend->data != dst.data) {
    core.violate({Fault::Misuse,
                  fmt::format("its input lies at offset {} of L0C and its output at {}, but the chip never reads the "
                              "input: it adds to what the output holds",
                              core.offset_in(Space::L0C, address_of(core, *addend)),
                              core.offset_in(Space::L0C, address_of(core, dst))),
                  "pass the same accumulator as both"});
  }
  issue(core, isa::Multiply{a.format->element, address_of(core, dst), address_of(core, a), address_of(core, b),
                            a.valid_rows, a.valid_cols, b.valid_cols, start,
                            start == Start::Bias ? address_of(core, *addend) : 0, unit_flag, a.is_k_aligned});
}

}  // namespace tilepod::front
