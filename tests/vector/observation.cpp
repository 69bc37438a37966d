#include "observation.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "../support/device.hpp"
#include "events/observer.hpp"

namespace tilepod::test {
namespace {

struct Log {
  std::atomic<std::uint64_t> drains;
  std::atomic<std::size_t> count;
  std::array<events::Event, 1 << 14> events;
};

/// Listens in a process of its own: a thread would count as a busy host, and no turn would ever be granted.
class Recorder : public events::Listener {
 public:
  Recorder() {
    job_->started = fabric::Clock::now();
    setenv(fabric::kJobVariable, job_.name().to_text().c_str(), 1);
    const pid_t parent = getpid();
    if (fork() != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) {
      const std::uint32_t rings = job_->launcher_bell.rings();
      observer_.serve();
      ++log_->drains;
      job_->launcher_bell.sleep(rings, fabric::Clock::now() + std::chrono::milliseconds(20));
    }
    _exit(0);
  }

  std::vector<Report> take() {
    // A drain that is under way may have begun before the last events were written.
    for (const std::uint64_t enough = log_->drains + 2; log_->drains < enough; sched_yield())
      job_->launcher_bell.ring();
    std::vector<Report> reports;
    for (const events::Event& event : std::span(log_->events.data(), log_->count.exchange(0))) {
      if (const auto* call = std::get_if<events::Call>(&event)) reports.push_back({call->name.data(), {}, {}});
      if (const auto* step = std::get_if<events::Step>(&event)) reports.back().steps.push_back(*step);
      if (const auto* access = std::get_if<events::Access>(&event)) reports.back().accesses.push_back(*access);
    }
    std::erase_if(reports, [](const Report& report) {
      return report.steps.empty() || report.name == "TLOAD" || report.name == "TSTORE";
    });
    return reports;
  }

 private:
  void receive(events::ActorId actor, std::span<const events::Event> batch) override {
    if (!is_core(actor.kind)) return;
    for (const events::Event& event : batch) log_->events.at(log_->count++) = event;
  }

  fabric::Shared<Log> log_{"vector-test-log"};
  fabric::Job job_;
  events::Observer observer_{job_, *this, 0};
};

Recorder* recorder = nullptr;

}  // namespace

void start_observing() { recorder = new Recorder; }

std::vector<Report> finish_and_take_reports() {
  CHECK(aclrtSynchronizeDevice());
  return recorder->take();
}

}  // namespace tilepod::test
