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
  if (!is_store && flag == isa::UnitFlag::Keep && core.cube.unit_flags.none()) return await_unit_flag(core, pipe, flag);
  const std::byte* base = core.buffer_base(Space::L0C);
  std::optional<std::int64_t> stuck;
  const auto pass = [&](std::int64_t first, std::int64_t last) {
    constexpr std::size_t kFlags = decltype(core.cube.unit_flags)().size();
    const auto covered = ~decltype(core.cube.unit_flags)() >> (kFlags - 1 - (last - first)) << first;
    const auto wrong = covered & (is_store ? ~core.cube.unit_flags : core.cube.unit_flags);
    if (wrong.any() && !stuck) stuck = wrong._Find_first() * kBytes;
    if (flag == isa::UnitFlag::Flip) is_store ? core.cube.unit_flags &= ~covered : core.cube.unit_flags |= covered;
  };
  const auto fractal_at = [&](std::int64_t row, std::int64_t col) {
    return (accumulator.view.at(row, col) - base) / kBytes;
  };
  // Columns of fractals that follow each other are passed as one run.
  std::int64_t first = fractal_at(0, 0), last = first - 1;
  for (std::int64_t col = 0; col < accumulator.cols; col += isa::kFractalRows) {
    if (const std::int64_t top = fractal_at(0, col); top != last + 1) pass(std::exchange(first, top), last);
    last = fractal_at(accumulator.rows - 1, col);
  }
  pass(first, last);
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
