#include "supervise/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/pod.hpp"
#include "supervise/debugger.hpp"
#include "supervise/other_hosts.hpp"
#include "supervise/stop.hpp"
#include "supervise/waiter_list.hpp"

namespace tilepod::supervise {
namespace {

using namespace std::chrono_literals;
using fabric::Clock;
using fabric::Member;
using fabric::Presence;

constexpr auto kTick = 20ms;
/// Under --reorder, a turn may have to wait until a tick finds that a thread unknown to tilepod is asleep. With the
/// usual tick that could be most of a short run.
constexpr auto kTickInTurns = 2ms;
constexpr auto kRosterInterval = 200ms;
/// Quiet is proof by itself, except for what is only sampled: threads that tilepod does not know, and MPI's progress.
constexpr auto kDeadlockPatience = 300ms;
/// A message on its way shows nowhere.
constexpr auto kDeadlockPatienceWithNetwork = 3s;
constexpr const char* kDeadlock = "deadlock: everything waits, and nothing is left that could end the waits";
constexpr auto kNoticeWhileHostsWait = 3s;
constexpr auto kNoticeWhileHostsWork = 30s;
/// Long enough for a loop that gives up after a million polls.
constexpr auto kEndlessPoll = 5s;
constexpr auto kPatienceAfterLoss = 1s;

class Watchdog {
 public:
  explicit Watchdog(runtime::Pod& pod)
      : scheduler_(pod.scheduler()), test_run_(pod.test_run()), timeout_seconds_(pod.settings().timeout_seconds) {}

  [[noreturn]] void run() {
    while (true) {
      const std::uint32_t rings = job()->watchdog_bell.rings();
      if (const int status = job()->stop_status; status != fabric::kClean) follow_stop(status);
      answer_list_request(scheduler_);
      follow_shared_deadlock();
      scheduler_.reconsider();
      check_roster();
      OtherHosts* others = other_hosts();
      const bool spans_hosts = others != nullptr && others->spans_hosts();
      if (spans_hosts) check_other_hosts(*others);
      if (scheduler_.member().presence == Presence::Live) {
        if (!spans_hosts && is_long_stuck() && !stop_if_rank_was_lost()) end_deadlock(kDeadlock);
        check_progress();
        check_timeout();
      }
      job()->watchdog_bell.sleep(rings, Clock::now() + tick());
    }
  }

 private:
  fabric::Job& job() const { return scheduler_.job(); }

  /// Together, the members of a large job tick no more often than those of a small one.
  Clock::duration tick() const {
    constexpr int kSmallJob = 16;
    return (job()->is_reordered ? kTickInTurns : kTick) * std::max(job()->slots_used / kSmallJob, 1);
  }

  template <typename Predicate>
  bool any_live(Predicate predicate) const {
    return std::ranges::any_of(
        job().members(), [&](const Member& member) { return member.presence == Presence::Live && predicate(member); });
  }

  /// A rank that has failed is the cause, and the launcher is about to say so.
  bool claim_stop() const { return job()->first_failed_rank_plus_one == 0 && job().claim_stop(); }

  void stop_with_list(fabric::ExitStatus status, const std::string& headline) {
    if (!claim_stop()) return;
    const std::string text = fmt::format("{}\n{}", headline, list_job(scheduler_));
    if (!job()->is_checked || status != fabric::kFoundError) finish_stop(status, "tilepod: " + text);
    tell_checker_of_deadlock(text);
    finish_stop(status, "");
  }

  void tell_checker_of_deadlock(const std::string& text) {
    for (const events::Event& piece : events::text_events(text)) scheduler_.emit(piece);
    scheduler_.emit(events::Problem{{"", nullptr}, events::Fault::Deadlock, events::Severity::Fatal});
  }

  void end_deadlock(const std::string& headline) {
    if (!test_run_.takes_faults() || test_run_.is_abandoned()) return stop_with_list(fabric::kFoundError, headline);
    std::uint32_t known = known_deadlocks_;
    if (!job()->shared_deadlocks.compare_exchange_strong(known, known + 1)) return;
    const std::string text = fmt::format("{}\n{}", headline, list_job(scheduler_));
    if (job()->is_checked) tell_checker_of_deadlock(text);
    job()->shared_deadlock.assign(text);
    ++job()->shared_deadlocks;
    job()->watchdog_bell.ring();
  }

  /// All ranks give up together, so that their tests stay in step.
  void follow_shared_deadlock() {
    const std::uint32_t count = job()->shared_deadlocks;
    if (std::exchange(followed_job_, &job()) != &job()) known_deadlocks_ = count - count % 2;
    if (count % 2 != 0 || std::exchange(known_deadlocks_, count) == count) return;
    test_run_.abandon(job()->shared_deadlock.str());
    stuck_epoch_ = 0;
    job()->last_progress = Clock::now();
  }

  /// A process that ends with _exit looks the same as one that was killed, so a loss counts only if others then stall.
  bool stop_if_rank_was_lost() {
    job().notice_vanished(scheduler_.slot());
    const auto lost = std::ranges::find_if(job().members(),
                                           [](const Member& member) { return member.presence == Presence::Vanished; });
    if (lost == job().members().end()) return false;
    stop_with_list(fabric::kProgramFailed,
                   fmt::format("rank {} crashed or was killed, and the other ranks wait for it", lost->rank));
    return true;
  }

  void check_roster() {
    if (Clock::now() < next_roster_check_) return;
    next_roster_check_ = Clock::now() + kRosterInterval;
    // One member looks for all, or the cost would grow with the square of the ranks.
    if (Clock::time_point due = job()->next_roster_check;
        Clock::now() >= due && job()->next_roster_check.compare_exchange_strong(due, next_roster_check_))
      job().notice_vanished(scheduler_.slot());
    if (!job().has_lost_supervisor()) return;
    if (job().claim_stop()) runtime::print_to_stderr("tilepod: `tilepod run` has ended, so its ranks stop\n");
    _exit(fabric::kProgramFailed);
  }

  bool is_long_stuck() {
    const std::uint64_t epoch = job()->epoch;
    const auto may_go_on = [this](const Member& member) {
      const bool awaits_long_message = job()->is_networked && member.waits_in_mpi && member.mpi_message_is_long;
      return member.may_wake_itself || member.has_pollers || awaits_long_message;
    };
    const bool is_stuck =
        job().live_members() == 0 || (job()->quiet_at == epoch && job().is_quiet(epoch) && !any_live(may_go_on));
    if (is_stuck && epoch == stuck_epoch_) {
      return Clock::now() - stuck_since_ >= (job()->is_networked ? kDeadlockPatienceWithNetwork : kDeadlockPatience);
    }
    stuck_epoch_ = is_stuck ? epoch : 0;
    stuck_since_ = Clock::now();
    return false;
  }

  void check_other_hosts(OtherHosts& others) {
    const std::optional<std::string> waiters = others.beat(is_long_stuck() ? stuck_epoch_ : 0);
    if (waiters && job().claim_stop())
      finish_stop(fabric::kFoundError, fmt::format("tilepod: {}\n{}", kDeadlock, *waiters));
  }

  void check_progress() {
    const runtime::Scheduler::Pulse pulse = scheduler_.take_pulse();
    if (pulse.has_progressed) job()->last_progress = Clock::now();
    if (!pulse.has_pollers) return;
    const Clock::time_point since = job()->last_progress;
    const Clock::duration stall = Clock::now() - since;
    if (stall < kPatienceAfterLoss || stop_if_rank_was_lost()) return;
    const bool a_host_works = job()->is_networked || any_live([](const Member& member) { return !member.hosts_wait; });
    if ((job()->is_checked || test_run_.takes_faults()) && !a_host_works) {
      if (stall > kEndlessPoll) end_deadlock("deadlock: nothing is left that could end these polls");
      return;
    }
    if (stall < (a_host_works ? kNoticeWhileHostsWork : kNoticeWhileHostsWait)) return;
    if (job()->stop_is_claimed || job()->noticed_stall.exchange(since) == since) return;
    runtime::print_to_stderr(
        fmt::format("tilepod: notice: polling has made no progress for {:.0f} s; Ctrl-C or --timeout ends it\n{}",
                    std::chrono::duration<double>(stall).count(), list_job(scheduler_)));
  }

  void check_timeout() {
    const bool is_from_launcher = job()->timeout_seconds > 0;
    const double seconds = is_from_launcher ? job()->timeout_seconds : timeout_seconds_;
    const std::chrono::duration<double> spent = Clock::now() - (is_from_launcher ? job()->started : started_);
    if (seconds <= 0 || spent.count() < seconds || !claim_stop()) return;
    job()->has_timed_out = true;
    finish_stop(fabric::kFoundError, fmt::format("tilepod: timeout: the program has not finished after {} s\n{}",
                                                 seconds, list_job(scheduler_)));
  }

  runtime::Scheduler& scheduler_;
  runtime::TestRun& test_run_;
  double timeout_seconds_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_roster_check_;
  const fabric::Job* followed_job_ = nullptr;
  std::uint32_t known_deadlocks_ = 0;
  std::uint64_t stuck_epoch_ = 0;
  Clock::time_point stuck_since_;
};

}  // namespace

void start_watchdog(runtime::Pod& pod) {
  pod.scheduler().start_thread("tilepod-watch", [&pod] {
    note_watchdog_thread();
    Watchdog(pod).run();
  });
}

}  // namespace tilepod::supervise
