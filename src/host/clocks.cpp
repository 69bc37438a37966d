// The program's clocks and sleeps. In modelled time they read and advance the calling host's own clock.
#include "host/clocks.hpp"

#include "host/call.hpp"
#include "machine/core.hpp"

namespace tilepod::host {
namespace {

/// Programs read clocks before they use the runtime, and should not start it by that unless they must.
bool is_timed() {
  static const bool kIsTimed = std::getenv(fabric::kTimedVariable) != nullptr;
  return kIsTimed && runtime::Pod::get().scheduler().job()->is_timed;
}

}  // namespace

bool tilepod_read_modelled_clock(const void* site, std::int64_t* nanoseconds) {
  if (!is_timed()) return false;
  if (machine::Core::current() != nullptr) {
    *nanoseconds = machine::Core::begin("clock", site).read_clock();
  } else {
    const Call call({"clock", site});
    *nanoseconds = call.host().ask_clock(call.host().has_outlived_other_hosts());
  }
  return true;
}

void tilepod_note_sleep(std::int64_t nanoseconds) {
  if (is_timed() && machine::Core::current() == nullptr)
    runtime::HostThread::current().emit(events::Sleep{nanoseconds});
}

}  // namespace tilepod::host
