#include "device/host_core.hpp"

#include "device/core.hpp"
#include "device/host_thread.hpp"
#include "device/pod.hpp"

namespace tilepod::device {
namespace {

std::atomic<bool> is_allowed = false;

std::shared_ptr<Block> only_block(Device& device) {
  const auto launch = std::make_shared<Launch>();
  launch->kernel = {"", "void kernel()", 0, 1, false, entry::Architecture::A2A3};
  launch->blocks = 1;
  launch->is_plain_call = true;
  launch->window_layout = std::make_shared<WindowLayout>();
  return std::make_shared<Block>(device, launch, 0, CoreClaim{});
}

/// It never runs as a fiber: whenever it has to wait, its thread does.
class HostCore : public Core {
 public:
  explicit HostCore(Device& device) : Core(only_block(device), entry::CoreKind::Vector, 0, 0) {
    stop_reporting();
    take_tile_memory();
  }
  ~HostCore() override { give_back_tile_memory(); }

 private:
  void yield() override {}
  void suspend() override {
    HostThread& host = HostThread::current();
    host.await(current_wait());
    host.end_turn();
  }
};

}  // namespace

Core* core_of_host_thread() {
  if (!is_allowed) return nullptr;
  thread_local const auto core = std::make_unique<HostCore>(
      HostThread::current().device() != nullptr ? *HostThread::current().device() : Pod::get().device(0));
  return core.get();
}

}  // namespace tilepod::device

namespace tilepod::entry {

bool allow_instructions_on_hosts() { return device::is_allowed = true; }

}  // namespace tilepod::entry
