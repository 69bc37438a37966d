// Ranks as threads, for the test harness.
#include <thread>

#include "host/call.hpp"
#include "tilepod/entry/test_run.hpp"

namespace tilepod::entry {

using runtime::Pod;

void provide_devices(int count) { Pod::get().provide_devices(count); }

const char* run_test_ranks(int ranks, void (*body)(void* context, int rank), void* context) {
  runtime::TestRun& test_run = Pod::get().test_run();
  if (!test_run.begin()) return "ranks are running already; a process runs one set at a time";
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(body, context, rank);
  {
    const runtime::HostThread::ExternalWait wait(runtime::HostThread::current(), {}, nullptr);
    for (std::thread& thread : threads) thread.join();
  }
  return test_run.end().c_str();
}

void abandon_test_run() { Pod::get().test_run().abandon({}); }

bool test_run_is_abandoned() { return Pod::get().test_run().is_abandoned(); }

}  // namespace tilepod::entry
