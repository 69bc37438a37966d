#include "machine/flags.hpp"

#include "report/source_lines.hpp"

namespace tilepod::machine {
namespace {

std::string flag_text(const Core& core, const PipeFlags::Name& flag) {
  return core.spelling().flag(flag.source, flag.destination, flag.id);
}

PipeFlags::Name checked_flag(const Core& core, Pipe source, Pipe destination, int id) {
  if (id < 0 || id >= PipeFlags::kIds)
    core.fail("the event id is {}, but ids run from 0 to {}", id, PipeFlags::kIds - 1);
  for (const Pipe pipe : {source, destination}) {
    if (pipe >= Pipe::All && pipe != Pipe::Fix)
      core.fail("a flag joins two single pipes, but got {} ({})", name_of(pipe), static_cast<int>(pipe));
  }
  return {source, destination, id};
}

/// The checker finds this too, and can name the kernel's own set.
void refuse_clash(const Core& core, const PipeFlags::Name& flag) {
  if (flag.id == PipeFlags::kIds || !core.flags.is_set(flag) || core.is_checked() || core.launch().is_plain_call)
      [[likely]] {
    return;
  }
  core.fail({Fault::UnbalancedFlag,
             fmt::format("it uses the flag {} inside, and the kernel has left that set", flag_text(core, flag)),
             core.spelling().has_shmem ? events::kCureForSyncId : "wait for your flag first, or give it another id"});
}

}  // namespace

void drain_pipes(Core& core, const char* at) {
  if (core.flags.stalls().empty()) [[likely]]
    return;
  const PipeFlags::Stall stall = core.flags.stalls().front();
  const auto describe = [&] {
    return fmt::format("{}{} has no {}, which holds the core at {}", core.spelling().wait_flag(),
                       flag_text(core, stall.flag), core.spelling().set_flag(), at);
  };
  core.dma.finish_all();
  core.emit_call(core.spelling().wait_flag(), stall.site);
  core.await({[] { return false; }, describe, stall.site});
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

// The flags inside an instruction are balanced, so they are only reported.
void issue(Core& core, const SetFlag& set) {
  const events::Flag event{true, set.source, set.destination, static_cast<std::uint8_t>(set.id), set.origin};
  if (set.origin == Origin::Instruction) {
    refuse_clash(core, {set.source, set.destination, set.id});
    return core.emit(event);
  }
  const std::optional<PipeFlags::Stall> stall = core.flags.set(checked_flag(core, set.source, set.destination, set.id));
  core.emit(event);
  if (!stall || !stall->has_work_behind) return;
  core.fail(
      "this sets {} after its {} at {}, with work queued behind that wait; tilepod runs instructions in "
      "program order, so the set must come first",
      flag_text(core, stall->flag), core.spelling().wait_flag(), report::line_of_call(stall->site));
}

void issue(Core& core, const WaitFlag& wait) {
  const events::Flag event{false, wait.source, wait.destination, static_cast<std::uint8_t>(wait.id), wait.origin};
  if (wait.destination == Pipe::S) core.registers.has_result_in_flight &= wait.source != Pipe::V;
  if (wait.origin == Origin::Instruction) return core.emit(event);
  if (core.launch().is_plain_call) return;  // a CPU simulator ignores flags, so its kernels need not pair them
  core.flags.wait(checked_flag(core, wait.source, wait.destination, wait.id), core.last_site());
  core.emit(event);
  // The scalar unit also stops when the pipe that it waits for is stuck.
  const auto holds_scalar_unit = [&](const PipeFlags::Stall& stall) {
    return stall.flag.destination == Pipe::S || stall.flag.destination == wait.source;
  };
  if (wait.destination == Pipe::S && std::ranges::any_of(core.flags.stalls(), holds_scalar_unit))
    drain_pipes(core, core.spelling().either("a wait_flag to PIPE_S", "a WaitFlag to PIPE_S"));
}

void issue(Core& core, const Barrier& barrier) {
  if (barrier.pipe > Pipe::All && barrier.pipe != Pipe::Fix) core.fail("{} is no pipe", static_cast<int>(barrier.pipe));
  core.emit(events::Barrier{barrier.pipe, barrier.origin});
  if (barrier.pipe != Pipe::All) return;
  core.registers.has_result_in_flight = false;
  drain_pipes(core, "a barrier on PIPE_ALL");
}

int draw_flag_id(Core& core, Pipe source, Pipe destination) {
  checked_flag(core, source, destination, 0);
  return core.flags.draw_id(source, destination);
}

}  // namespace tilepod::isa
