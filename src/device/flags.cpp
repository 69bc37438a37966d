#include "device/flags.hpp"

#include <algorithm>

#include "device/core.hpp"
#include "report/source_lines.hpp"

namespace tilepod::device {

const char* name_of(Pipe pipe) {
  static constexpr std::array kNames = {"PIPE_S",    "PIPE_V",    "PIPE_M",  "PIPE_MTE1",
                                        "PIPE_MTE2", "PIPE_MTE3", "PIPE_ALL"};
  if (pipe == Pipe::Fix) return "PIPE_FIX";
  return pipe <= Pipe::All ? kNames[static_cast<int>(pipe)] : "an unknown pipe";
}

int Flags::pair_index(Pipe source, Pipe destination) const {
  const auto index = [this](Pipe pipe) {
    if (pipe == Pipe::Fix) return kPipes - 1;
    if (pipe >= Pipe::All) core_.fail("a flag joins two single pipes, but got {} ({})", name_of(pipe), int(pipe));
    return static_cast<int>(pipe);
  };
  return index(source) * kPipes + index(destination);
}

std::int32_t& Flags::sets(Pipe source, Pipe destination, int id) {
  if (id < 0 || id >= kIds) core_.fail("the event id is {}, but ids run from 0 to {}", id, kIds - 1);
  return sets_[pair_index(source, destination) * kIds + id];
}

void Flags::set(Pipe source, Pipe destination, int id) {
  const bool is_awaited = sets(source, destination, id)++ < 0;
  report_set(source, destination, id);
  if (!is_awaited) return;
  const auto stall = std::ranges::find_if(stalls_, [&](const Stall& waiting) {
    return waiting.source == source && waiting.destination == destination && waiting.id == id;
  });
  if (stall->has_work_behind) {
    core_.fail(
        "this sets ({}, {}, EVENT_ID{}) after its wait_flag at {}, with work queued behind that wait; tilepod runs "
        "instructions in program order, so the set must come first",
        name_of(source), name_of(destination), id, report::line_of_call(stall->site));
  }
  stalls_.erase(stall);
}

void Flags::wait(Pipe source, Pipe destination, int id) {
  if (core_.launch().is_plain_call) return;  // a CPU simulator ignores flags, so its kernels need not pair them
  if (--sets(source, destination, id) < 0) stalls_.push_back({source, destination, id, core_.last_site(), false});
  report_wait(source, destination, id);
  // The scalar unit also stops when the pipe that it waits for is stuck.
  const auto holds_scalar_unit = [&](const Stall& stall) {
    return stall.destination == Pipe::S || stall.destination == source;
  };
  if (destination == Pipe::S && std::ranges::any_of(stalls_, holds_scalar_unit)) hang("a wait_flag to PIPE_S");
}

int Flags::draw_id(Pipe source, Pipe destination) { return next_ids_[pair_index(source, destination)]++ % kIds; }

void Flags::barrier(Pipe pipe) {
  if (pipe > Pipe::All && pipe != Pipe::Fix) core_.fail("{} is no pipe", static_cast<int>(pipe));
  core_.emit(events::Barrier{pipe});
  if (pipe == Pipe::All) drain_pipes("a barrier on PIPE_ALL");
}

void Flags::report_set(Pipe source, Pipe destination, int id) {
  core_.emit(events::Flag{true, source, destination, static_cast<std::uint8_t>(id)});
}

void Flags::report_wait(Pipe source, Pipe destination, int id) {
  core_.emit(events::Flag{false, source, destination, static_cast<std::uint8_t>(id)});
}

void Flags::hang(const char* at) {
  const Stall& stall = stalls_.front();
  const auto describe = [&] {
    return fmt::format("wait_flag({}, {}, EVENT_ID{}) has no set_flag, which holds the core at {}",
                       name_of(stall.source), name_of(stall.destination), stall.id, at);
  };
  core_.dma().finish_all();
  core_.emit_call("wait_flag", stall.site);
  core_.await({[] { return false; }, describe, stall.site});
}

}  // namespace tilepod::device
