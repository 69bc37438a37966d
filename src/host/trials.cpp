// Ranks as threads, for the test harness.
#include <thread>

#include "host/call.hpp"
#include "tilepod/entry/trial.hpp"

namespace tilepod::entry {

using device::Pod;

void provide_devices(int count) { Pod::get().provide_devices(count); }

const char* run_trial(int ranks, void (*body)(void* context, int rank), void* context) {
  device::Trial& trial = Pod::get().trial();
  if (!trial.begin()) return "ranks are running already; a process runs one set at a time";
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(body, context, rank);
  {
    const device::HostThread::ExternalWait wait(device::HostThread::current(), {}, nullptr);
    for (std::thread& thread : threads) thread.join();
  }
  return trial.end().c_str();
}

void abandon_trial() { Pod::get().trial().abandon({}); }

bool trial_is_abandoned() { return Pod::get().trial().is_abandoned(); }

}  // namespace tilepod::entry
