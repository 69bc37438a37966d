// The core on which a host thread runs kernels that were written for a CPU simulator: plain functions, one block.
#include "machine/core.hpp"
#include "runtime/host_thread.hpp"

namespace tilepod::machine {
namespace {

struct PlainGrid : Grid {
  PlainGrid() {
    launch.kernel = {"", "void kernel()", 0, 1, false, entry::Architecture::A2A3};
    launch.blocks = 1;
    launch.is_plain_call = true;
    launch.connections = std::make_shared<runtime::Connections>();
  }
};

/// It never runs as a fiber: whenever it has to wait, its thread does.
class HostCore : public Core {
 public:
  HostCore(runtime::Device& device, Grid& grid) : Core(device, grid, {0, 1, 0, 1, 0, false}) {
    stop_reporting();
    buffers_ = take_buffers();
  }
  ~HostCore() override { device_.pod().core_memory().give_back(buffers_); }

 private:
  void body() override {}
  void yield() override {}
  void suspend() override {
    runtime::HostThread& host = runtime::HostThread::current();
    host.await(current_wait());
    host.end_turn();
  }
};

struct StandIn {
  explicit StandIn(runtime::Device* device) : core(device != nullptr ? *device : runtime::Pod::get().device(0), grid) {}

  PlainGrid grid;
  HostCore core;
};

Core& core_of_host_thread() {
  thread_local const auto stand_in = std::make_unique<StandIn>(runtime::HostThread::current().device());
  return stand_in->core;
}

}  // namespace
}  // namespace tilepod::machine

bool tilepod::entry::allow_instructions_on_hosts() {
  machine::Core::stand_in_for_hosts = machine::core_of_host_thread;
  return true;
}
