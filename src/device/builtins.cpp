// A core's built-in functions: where it is, its flags, and the time.
#include "device/core.hpp"
#include "device/pod.hpp"

namespace tilepod::entry {

using device::Core;

bool note_architecture(Architecture architecture) {
  if (architecture == Architecture::A5) device::Pod::prefer_a5();
  return true;
}

const BlockPlace& block_place() {
  const Core* core = Core::current();
  return (core != nullptr ? *core : Core::calling("get_block_idx", TILEPOD_CALLER)).place();
}

void set_flag(Pipe source, Pipe destination, int id) {
  Core::issue("set_flag", TILEPOD_CALLER).flags().set(source, destination, id);
}

void wait_flag(Pipe source, Pipe destination, int id) {
  Core::issue("wait_flag", TILEPOD_CALLER).flags().wait(source, destination, id);
}

int draw_event_id(Pipe source, Pipe destination) {
  return Core::calling("Event", TILEPOD_CALLER).flags().draw_id(source, destination);
}

void pipe_barrier(Pipe pipe) { Core::issue("pipe_barrier", TILEPOD_CALLER).flags().barrier(pipe); }

void hand_over_accumulator(bool to_cube) {
  // An id that programs cannot use.
  Core::calling("", TILEPOD_CALLER)
      .flags()
      .report_pair(to_cube ? Pipe::Fix : Pipe::M, to_cube ? Pipe::M : Pipe::Fix, device::Flags::kIds);
}

void trap(const char* message) {
  Core& core = Core::calling("", TILEPOD_CALLER);
  const std::string& printed = core.last_printed();
  if (printed.empty()) core.fail_with(message);
  core.fail("{} after printing: {}", message, printed.substr(0, printed.find_last_not_of('\n') + 1));
}

std::int64_t system_counter() {
  Core& core = Core::issue("get_sys_cnt", TILEPOD_CALLER);
  return core.read_clock() / core.chip().counter_tick_ns;
}

void bypass_l2(bool bypasses) { Core::issue("bypass_l2", TILEPOD_CALLER).emit(events::CachePolicy{bypasses}); }

}  // namespace tilepod::entry
