#include "front/ascend_c/events.hpp"

#include <bit>

#include "events/spelling.hpp"

namespace tilepod::ascend_c {
namespace {

bool is_foreign(const Core& core, HardEvent event) {
  return lacks_pipe(core, source_of(event)) || lacks_pipe(core, destination_of(event));
}

void set_flag_of(Core& core, HardEvent event, int id) {
  if (source_of(event) != destination_of(event) && !is_foreign(core, event))
    issue(core, isa::SetFlag{source_of(event), destination_of(event), id, isa::Origin::Program});
}

void await_flag_of(Core& core, HardEvent event, int id) {
  if (is_foreign(core, event)) return;
  if (source_of(event) == destination_of(event))
    return issue(core, isa::Barrier{source_of(event), isa::Origin::Program});
  issue(core, isa::WaitFlag{source_of(event), destination_of(event), id, isa::Origin::Program});
}

std::uint8_t& taken_ids(Core& core, HardEvent event) { return State::of(core).pipe.taken_ids[static_cast<int>(event)]; }

int free_id(Core& core, HardEvent event, bool keeps) {
  std::uint8_t& taken = taken_ids(core, event);
  const int id = std::countr_one(taken);
  if (id == machine::PipeFlags::kIds) [[unlikely]] {
    core.fail({Fault::UnbalancedFlag,
               fmt::format("all {} ids of {} are taken, by tensors that are queued or freed and by AllocEventID", id,
                           events::hard_event_name(source_of(event), destination_of(event))),
               "give the queues of this position fewer buffers, call FreeAllEvent on those that are done, or "
               "ReleaseEventID"});
  }
  if (keeps) taken |= 1U << id;
  return id;
}

}  // namespace

PendingEvent raise_event(Core& core, HardEvent event) {
  if (event == HardEvent::MAX) return {};
  const int id = free_id(core, event, true);
  set_flag_of(core, event, id);
  return {event, id};
}

void settle_event(Core& core, PendingEvent& pending) {
  const auto [event, id] = std::exchange(pending, {});
  if (event == HardEvent::MAX) return;
  await_flag_of(core, event, id);
  taken_ids(core, event) &= ~(1U << id);
}

void drain(Core& core, isa::Origin origin) {
  issue(core, isa::Barrier{Pipe::All, origin});
  if (core.is_observed()) State::of(core).note_barrier(Pipe::All);
}

int take_event_id(HardEvent event, bool keeps) {
  return free_id(Core::calling(keeps ? "AllocEventID" : "FetchEventID", TILEPOD_CALLER), event, keeps);
}

void release_event_id(HardEvent event, int id) {
  Core& core = Core::calling("ReleaseEventID", TILEPOD_CALLER);
  if (id < 0 || id >= machine::PipeFlags::kIds)
    core.fail("the event id is {}, but ids run from 0 to {}", id, machine::PipeFlags::kIds - 1);
  taken_ids(core, event) &= ~(1U << id);
}

void set_event(HardEvent event, int id) { set_flag_of(Core::begin("SetFlag", TILEPOD_CALLER), event, id); }
void await_event(HardEvent event, int id) { await_flag_of(Core::begin("WaitFlag", TILEPOD_CALLER), event, id); }

void barrier(pipe_t pipe) {
  Core& core = Core::begin("PipeBarrier", TILEPOD_CALLER);
  if (lacks_pipe(core, Pipe(pipe))) return;
  issue(core, isa::Barrier{Pipe(pipe), isa::Origin::Program});
  if (core.is_observed() && core.languages[static_cast<int>(machine::Language::AscendC)])
    State::of(core).note_barrier(Pipe(pipe));
}

}  // namespace tilepod::ascend_c
