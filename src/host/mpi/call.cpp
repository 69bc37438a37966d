#include "host/mpi/call.hpp"

#include <algorithm>

#include "host/call.hpp"
#include "report/source_lines.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::host {
namespace {

using namespace std::chrono_literals;
using fabric::Clock;
using fabric::Member;

constexpr auto kSpinInMpi = 50us;
constexpr int kTriesBeforeSleeping = 4;
/// Programs also test between pieces of work, or to move a long message along, and should not be held up then.
constexpr int kTestsOfAPoll = 10000;
/// Calls that are not forwarded ring nobody, so a sleeper still looks now and then.
constexpr auto kShortestNap = 50us;
constexpr auto kLongestNap = 10ms;

/// MPI moves a message only while its ranks poll, a fragment or a hop at a time. So ranks poll in step, and once all
/// have done enough rounds since any call began or ended, nothing is in flight: they may sleep, and count as idle.
class LockStep {
 public:
  LockStep(runtime::Scheduler& scheduler, std::size_t bytes) : scheduler_(scheduler), self_(scheduler.member()) {
    constexpr std::size_t kBytesPerRound = 32 << 10;
    constexpr std::size_t kSpareRounds = 8;
    self_.mpi_polls_needed = 2 * job().members().size() + kSpareRounds + bytes / kBytesPerRound;
    self_.mpi_message_is_long = bytes >= kBytesPerRound;
    self_.waits_in_mpi = true;
    job()->mpi_epoch.ring();
  }
  ~LockStep() { self_.waits_in_mpi = false; }
  LockStep(const LockStep&) = delete;
  LockStep& operator=(const LockStep&) = delete;

  void poll_until(const std::function<bool()>& test) {
    for (Clock::duration nap = kShortestNap;;) {
      const std::uint32_t epoch = job()->mpi_epoch.rings();
      const auto [slowest, needed] = survey(epoch);
      if (test()) return;
      const std::uint32_t own = polls_of(self_, epoch);
      if (own < needed) {
        if (slowest >= own) self_.mpi_polls = std::uint64_t{epoch} << 32 | (own + 1);
        nap = kShortestNap;
        sched_yield();
        continue;
      }
      if (self_.mpi_settled_at.exchange(epoch) != epoch) scheduler_.reconsider();
      job()->mpi_epoch.sleep(epoch, Clock::now() + nap);
      nap = std::min(2 * nap, longest_nap());
    }
  }

 private:
  fabric::Job& job() const { return scheduler_.job(); }

  /// Ranks on other hosts ring nobody here.
  Clock::duration longest_nap() const {
    if (!job()->is_networked) return kLongestNap;
    return self_.mpi_message_is_long ? kShortestNap : 20 * kShortestNap;
  }

  static std::uint32_t polls_of(const Member& member, std::uint32_t epoch) {
    const std::uint64_t polls = member.mpi_polls;
    return polls >> 32 == epoch ? static_cast<std::uint32_t>(polls) : 0;
  }

  /// The fewest polls that any waiting rank has made, and the most that any needs.
  std::pair<std::uint32_t, std::uint32_t> survey(std::uint32_t epoch) const {
    std::uint64_t meetings_of_all = UINT64_MAX;
    for (const Member& member : job().members()) {
      if (member.presence == fabric::Presence::Live && member.mpi_meetings > 0)
        meetings_of_all = std::min<std::uint64_t>(meetings_of_all, member.mpi_meetings);
    }
    std::uint32_t slowest = UINT32_MAX;
    std::uint32_t needed = 0;
    for (const Member& member : job().members()) {
      if (member.presence != fabric::Presence::Live || !member.waits_in_mpi) continue;
      slowest = std::min(slowest, polls_of(member, epoch));
      // No amount of polling ends a barrier to which a rank has yet to come.
      if (member.is_in_mpi_meeting && member.mpi_meetings > meetings_of_all) continue;
      needed = std::max<std::uint32_t>(needed, member.mpi_polls_needed);
    }
    return {slowest, needed};
  }

  runtime::Scheduler& scheduler_;
  Member& self_;
};

bool succeeds_soon(const runtime::Scheduler& scheduler, const std::function<bool()>& test) {
  if (scheduler.may_spin()) return fabric::spin_until(kSpinInMpi, test);
  for (int tries = 0; tries < kTriesBeforeSleeping; ++tries) {
    if (test()) return true;
    sched_yield();
  }
  return false;
}

}  // namespace

MpiCall::MpiCall(const char* name, const void* site) : name_(name), site_(site) { const Call call({name, site}); }

MpiCall::~MpiCall() {
  runtime::HostThread::current().flush_events();
  runtime::Pod::get().scheduler().job()->mpi_epoch.ring();
}

bool MpiCall::is_observed() const { return runtime::HostThread::current().is_observed(); }

void MpiCall::note_message(bool is_send, std::uint64_t key) const {
  runtime::HostThread& host = runtime::HostThread::current();
  host.emit(events::Message{is_send, key});
  host.flush_events();
}

void MpiCall::wait(const std::function<bool()>& test, std::size_t bytes, const std::string& detail) const {
  runtime::Scheduler& scheduler = runtime::Pod::get().scheduler();
  if (succeeds_soon(scheduler, test)) return;
  // A member has room for one wait. Any further thread counts as busy.
  static std::mutex only_waiter;
  const std::unique_lock lock(only_waiter, std::try_to_lock);
  if (!lock) {
    scheduler.job()->mpi_epoch.ring();
    while (!test()) usleep(std::chrono::microseconds(kShortestNap).count());
    return;
  }
  LockStep step(scheduler, bytes);
  const auto describe = [&] { return fmt::format("waits in {}{}", name_, detail); };
  const runtime::HostThread::ExternalWait waiting(runtime::HostThread::current(), describe, site_);
  step.poll_until(test);
}

int MpiCall::meet_world(const std::function<int()>& barrier) const {
  Member& self = runtime::Pod::get().scheduler().member();
  ++self.mpi_meetings;
  self.is_in_mpi_meeting = true;
  const int result = barrier();
  self.is_in_mpi_meeting = false;
  return result;
}

void MpiCall::note_test(bool has_succeeded) const {
  thread_local int fruitless_tests = 0;
  fruitless_tests = has_succeeded ? 0 : std::min(fruitless_tests + 1, kTestsOfAPoll);
  if (fruitless_tests == kTestsOfAPoll) Call({name_, site_}).poll([] { return false; }, [] { return "a message"; });
}

void MpiCall::refuse(const std::string& cause) const {
  runtime::stop_job(fabric::kBadUsage, fmt::format("tilepod: {}: {}: {}\n", report::line_of_call(site_), name_, cause));
}

void MpiCall::abort(int code) const {
  const std::string message = fmt::format("tilepod: rank {} called MPI_Abort with code {} at {}\n",
                                          runtime::Pod::get().settings().rank, code, report::line_of_call(site_));
  runtime::stop_job(fabric::kProgramFailed, message, code);
}

}  // namespace tilepod::host
