// Faults and findings, for a script that goes on after them.
#include "host/acl/streams.hpp"
#include "host/python/frames.hpp"
#include "runtime/supervision.hpp"
#include "runtime/thread_census.hpp"
#include "tilepod/entry/python.hpp"

namespace tilepod::entry {
namespace {

const char* kept_for_caller(std::string text) {
  thread_local std::string kept;
  return (kept = std::move(text)).c_str();
}

}  // namespace

void tilepod_raise_faults() { runtime::TestRun::raise_faults(); }

void tilepod_name_launching_thread(int thread) { runtime::name_launching_thread(thread); }

void tilepod_hide_folder(const char* folder) { host::python::hide_folder(folder); }

int tilepod_device_count() try { return runtime::Pod::devices_to_come(); } catch (const std::exception& error) {
  runtime::exit_alone(fabric::kBadUsage, error.what());
}

bool tilepod_has_started() { return runtime::Pod::if_started() != nullptr; }

void tilepod_finish_streams() {
  if (tilepod_has_started()) host::await_all_devices(host::Call({"the end of the test", __builtin_return_address(0)}));
}

const char* tilepod_take_fault() {
  runtime::Pod* pod = runtime::Pod::if_started();
  if (pod == nullptr || !pod->test_run().is_abandoned()) return nullptr;
  host::await_all_devices(host::Call(TILEPOD_THIS_CALL));
  return kept_for_caller(pod->test_run().end());
}

const char* tilepod_take_findings() {
  if (!tilepod_has_started() || !tilepod_is_checked()) return "";
  return kept_for_caller(runtime::HostThread::current().ask_new_errors());
}

}  // namespace tilepod::entry
