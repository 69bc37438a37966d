#include "machine/flags.hpp"

#include "machine/reordering.hpp"

namespace tilepod::machine {
namespace {

void check_flag(const Core& core, Pipe source, Pipe destination, int id) {
  if (id < 0 || id >= PipeFlags::kIds)
    core.fail("the event id is {}, but ids run from 0 to {}", id, PipeFlags::kIds - 1);
  for (const Pipe pipe : {source, destination}) {
    if (pipe >= Pipe::All && pipe != Pipe::Fix)
      core.fail("a flag joins two single pipes, but got {} ({})", name_of(pipe), static_cast<int>(pipe));
  }
}

/// The checker finds this too, and can name the kernel's own set.
void refuse_clash(const Core& core, const isa::SetFlag& set) {
  const bool is_traced = core.scheduler().job()->traced_blocks != 0;
  if (set.id == PipeFlags::kIds || core.is_checked() || is_traced || core.launch().is_plain_call) return;
  core.fail({Fault::UnbalancedFlag,
             fmt::format("it uses the flag {} inside, and the kernel has left that set",
                         core.spelling().flag(set.source, set.destination, set.id)),
             core.spelling().has_shmem ? events::kCureForSyncId : "wait for your flag first, or give it another id"});
}

bool is_inside_queued_work(const Core& core) { return core.queues && core.queues->is_running(); }

[[gnu::noinline]] void queue_set(Core& core, const events::Flag& set, std::int32_t& count) {
  const bool is_lost = count > 0 && core.reordering && core.reordering->pace.loses_second_sets();
  if (!is_lost) core.queues->push_set(set, count++);
}

[[gnu::noinline]] void queue_wait(Core& core, const events::Flag& wait, std::int32_t& count) {
  if (core.scheduler().job()->passes_lone_waits) return note_flag_passed(core, wait);
  if (!core.queues) core.queues = std::make_unique<PipeQueues>(core, nullptr);
  core.queues->push_wait(wait, count--);
}

}  // namespace

void note_flag_passed(Core& core, const events::Flag& flag) {
  if (!flag.is_set && flag.destination == Pipe::S) core.registers.has_result_in_flight &= flag.source != Pipe::V;
  if (core.reordering) [[unlikely]]
    core.reordering->late_writes.note_flag(flag);
  core.emit_synchronisation(flag);
}

void note_barrier_passed(Core& core, const events::Barrier& barrier) {
  if (barrier.pipe == Pipe::All) core.registers.has_result_in_flight = false;
  if (core.reordering) [[unlikely]]
    core.reordering->late_writes.land(barrier.pipe);
  core.emit_synchronisation(barrier);
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const SetFlag& set) {
  if (set.origin == Origin::Program) check_flag(core, set.source, set.destination, set.id);
  const events::Flag event{true, set.source, set.destination, static_cast<std::uint8_t>(set.id), set.origin};
  if (is_inside_queued_work(core)) [[unlikely]]
    return note_flag_passed(core, event);
  std::int32_t& count = core.flags.count({set.source, set.destination, set.id});
  if (count > 0 && set.origin == Origin::Instruction) [[unlikely]]
    refuse_clash(core, set);
  if (core.queues) [[unlikely]]
    return queue_set(core, event, count);
  ++count;
  note_flag_passed(core, event);
}

void issue(Core& core, const WaitFlag& wait) {
  if (wait.origin == Origin::Program) check_flag(core, wait.source, wait.destination, wait.id);
  const events::Flag event{false, wait.source, wait.destination, static_cast<std::uint8_t>(wait.id), wait.origin};
  // A CPU simulator ignores flags, so its kernels need not pair them.
  if (is_inside_queued_work(core) || core.launch().is_plain_call) [[unlikely]]
    return note_flag_passed(core, event);
  std::int32_t& count = core.flags.count({wait.source, wait.destination, wait.id});
  if (core.queues || count <= 0) [[unlikely]]
    return queue_wait(core, event, count);
  --count;
  note_flag_passed(core, event);
}

void issue(Core& core, const Barrier& barrier) {
  if (barrier.pipe > Pipe::All && barrier.pipe != Pipe::Fix) core.fail("{} is no pipe", static_cast<int>(barrier.pipe));
  const events::Barrier event{barrier.pipe, barrier.origin};
  if (core.queues) [[unlikely]] {
    if (barrier.pipe != Pipe::All && core.queues->holds_back(barrier.pipe)) return core.queues->push_barrier(event);
    if (barrier.pipe == Pipe::All) core.queues->drain(Pipe::All, "a barrier on PIPE_ALL");
  }
  note_barrier_passed(core, event);
}

int draw_flag_id(Core& core, Pipe source, Pipe destination) {
  check_flag(core, source, destination, 0);
  return core.flags.draw_id(source, destination);
}

}  // namespace tilepod::isa
