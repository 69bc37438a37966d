#include "machine/unit_flags.hpp"

namespace tilepod::machine {

void await_unit_flag(Core& core, Pipe pipe, isa::UnitFlag flag) {
  if (flag != isa::UnitFlag::Ignore) isa::order(core, pipe == Pipe::Fix ? Pipe::M : Pipe::Fix, pipe, PipeFlags::kIds);
}

void pass_unit_flag(Core& core, Pipe pipe, isa::UnitFlag flag, const Region& accumulator) {
  if (flag == isa::UnitFlag::Ignore) return;
  if (flag != isa::UnitFlag::Keep && flag != isa::UnitFlag::Flip)
    core.fail("the unit flag is {}, but must be 0, 2 or 3", static_cast<int>(flag));
  constexpr std::int64_t kBytes = 2 * isa::kFractalBytes;
  const bool is_store = pipe == Pipe::Fix;
  const std::byte* base = core.buffer_base(Space::L0C);
  std::optional<std::int64_t> stuck;
  for (std::int64_t col = 0; col < accumulator.cols; col += isa::kFractalRows) {
    const std::int64_t last = (accumulator.view.at(accumulator.rows - 1, col) - base) / kBytes;
    for (std::int64_t fractal = (accumulator.view.at(0, col) - base) / kBytes; fractal <= last; ++fractal) {
      if (core.cube.unit_flags[fractal] != is_store && !stuck) stuck = fractal * kBytes;
      if (flag == isa::UnitFlag::Flip) core.cube.unit_flags[fractal] = !is_store;
    }
  }
  if (stuck && is_store && !core.launch().is_plain_call) {
    core.violate(
        {Fault::Misuse,
         fmt::format("the store waits for the unit flag at offset {} of L0C, which no product has set; the chip hangs",
                     *stuck),
         core.spelling().either(
             "give the last product AccPhase::Final (unit flag 3), or store without a phase behind a flag from PIPE_M",
             "give the last Mmad unitFlag 3, or the Fixpipe unitFlag 0 behind HardEvent::M_FIX")});
  } else if (stuck && !core.launch().is_plain_call) {
    core.violate(
        {Fault::Misuse,
         fmt::format("the product waits for the unit flag at offset {} of L0C, which an earlier product has "
                     "set and no store has cleared; the chip hangs",
                     *stuck),
         core.spelling().either(
             "give only the last product AccPhase::Final (unit flag 3), and store all of it with STPhase::Final",
             "give only the last Mmad unitFlag 3, and store all of its result with unitFlag 3")});
  }
  await_unit_flag(core, pipe, flag);
}

}  // namespace tilepod::machine
