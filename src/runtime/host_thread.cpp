#include "runtime/host_thread.hpp"

#include <pthread.h>

#include "runtime/pod.hpp"
#include "runtime/thread_census.hpp"

namespace tilepod::runtime {
namespace {

std::atomic<int> living_hosts = 0;
thread_local HostThread* current_host = nullptr;

struct Life {
  Life() { ++living_hosts; }
  ~Life() { --living_hosts; }
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
};

}  // namespace

HostThread::HostThread()
    : Actor(Pod::get().scheduler(), {Pod::get().scheduler().process(), 0, events::ActorKind::Host, 0}),
      thread_(gettid()) {
  static thread_local const Life life;
  if (surveys_only_named_threads()) name_launching_thread(thread_);
}

bool HostThread::has_outlived_other_hosts() const { return living_hosts == 1 && thread_ == getpid(); }

HostThread& HostThread::current() {
  if (current_host != nullptr && &current_host->scheduler_ == &Pod::get().scheduler()) return *current_host;
  // A key's destructor runs after those of thread-local objects, and not at exit. Both may still call ACL.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, end);
    return made;
  }();
  pthread_setspecific(key, current_host = new HostThread);
  return *current_host;
}

void HostThread::end(void* /*host*/) {
  const std::unique_ptr<HostThread> host(std::exchange(current_host, nullptr));
  if (Pod::if_started() == nullptr || &host->scheduler_ != &Pod::get().scheduler()) return;  // in a forked child
  if (host->id_.index != 0) host->emit(events::ActorEnd{host->id_});
  host->flush_events();
}

int HostThread::rank() const { return device_ != nullptr ? device_->rank() : Pod::get().settings().rank; }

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
  if (is_observed()) patience_.yield_until([this] { return is_resumed(); });
  for (std::uint32_t rings = doorbell_.rings(); !is_resumed_; rings = doorbell_.rings()) {
    const bool is_late = deadline != fabric::kNever && fabric::Clock::now() >= deadline;
    if (is_late) scheduler_.note_deadline();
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

}  // namespace tilepod::runtime
