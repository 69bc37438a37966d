#include "device/host_thread.hpp"

#include "device/pod.hpp"

namespace tilepod::device {
namespace {

std::atomic<int> living_hosts = 0;

struct Life {
  Life() { ++living_hosts; }
  ~Life() { --living_hosts; }
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
};

}  // namespace

HostThread::HostThread()
    : Actor(Pod::get().scheduler(),
            {static_cast<std::uint16_t>(Pod::get().settings().rank), 0, events::ActorKind::Host, 0}),
      thread_(gettid()) {
  static thread_local const Life life;
}

bool HostThread::has_outlived_other_hosts() const { return living_hosts == 1 && thread_ == getpid(); }

HostThread& HostThread::current() {
  // Never destroyed, since programs call ACL from their static destructors.
  static thread_local HostThread* host = nullptr;
  if (host == nullptr || &host->scheduler_ != &Pod::get().scheduler()) host = new HostThread;
  return *host;
}

int HostThread::rank() const { return device_ != nullptr ? device_->rank() : id_.rank; }

void HostThread::set_device(Device* device) {
  if (device == device_) return;
  flush_events();
  device_ = device;
  // Threads are told apart by their devices, because the order in which they start differs from run to run.
  if (device != nullptr && id_.index == 0) id_ = device->next_actor(events::ActorKind::Host);
}

void HostThread::suspend() {
  using namespace std::chrono_literals;
  const fabric::Clock::time_point deadline = wait_->deadline;
  is_resumed_ = false;
  scheduler_.park_host(*this);
  for (std::uint32_t rings = doorbell_.rings(); !is_resumed_; rings = doorbell_.rings()) {
    const bool is_late = deadline != fabric::kNever && fabric::Clock::now() >= deadline;
    if (is_late) scheduler_.reconsider();
    doorbell_.sleep(rings, is_late ? fabric::kNever : deadline);
  }
}

void HostThread::resume() {
  is_resumed_ = true;
  doorbell_.ring();
}

HostThread::ExternalWait::ExternalWait(HostThread& host, std::function<std::string()> describe, const void* site)
    : host_(host), wait_{[] { return false; }, std::move(describe), site} {
  host.flush_events();
  host.wait_ = &wait_;
  host.wants_turn_ = false;
  host.scheduler_.park_host(host);
}

HostThread::ExternalWait::~ExternalWait() { host_.scheduler_.withdraw_host(host_); }

}  // namespace tilepod::device
