// The page through which the processes of one job see each other: who is there, who is idle, and whether to stop.
#pragma once

#include <array>
#include <span>
#include <string>

#include "fabric/doorbell.hpp"
#include "fabric/shared_file.hpp"

namespace tilepod::fabric {

inline constexpr int kMaxMembers = 256;
inline constexpr const char* kChipVariable = "TILEPOD_CHIP";
inline constexpr const char* kPoisonVariable = "TILEPOD_POISON";
inline constexpr const char* kTransportVariable = "TILEPOD_TRANSPORT";
inline constexpr const char* kTimeoutVariable = "TILEPOD_TIMEOUT";
inline constexpr const char* kJobVariable = "TILEPOD_JOB";
/// Set beside kJobVariable if the job runs in modelled time.
inline constexpr const char* kTimedVariable = "TILEPOD_TIMED";

/// Set beside it too: the host on which the job's page lies, and whether the job is observed.
inline constexpr const char* kJobHostVariable = "TILEPOD_JOB_HOST";
inline constexpr const char* kObservedVariable = "TILEPOD_OBSERVED";
/// Tells pytest that it runs under `tilepod check`.
inline constexpr const char* kCheckedVariable = "TILEPOD_CHECKED";
/// Set for a rank whose ending a keeper reports.
inline constexpr const char* kKeptVariable = "TILEPOD_KEPT";
inline constexpr const char* kWhyNotObserved =
    "check and profile refuse a job that spans hosts or has TILEPOD_TRANSPORT=tcp, since they put every rank's events "
    "in one order through shared memory; run the same ranks on this host, where they give the same results";

enum ExitStatus : int { kClean = 0, kProgramFailed = 1, kBadUsage = 2, kFoundError = 3 };

/// Text in shared memory. What does not fit is cut at a line, and the cut is marked.
template <std::size_t kCapacity>
class SharedText {
 public:
  void assign(std::string text) {
    constexpr std::string_view kCut = "\n  (more lines left out)\n";
    if (text.size() > kCapacity) {
      const std::size_t room = kCapacity - kCut.size();
      text.resize(std::min(text.rfind('\n', room), room));
      text += kCut;
    }
    size_ = text.copy(bytes_.data(), kCapacity);
  }
  std::string str() const { return {bytes_.data(), size_}; }

 private:
  std::atomic<std::size_t> size_;
  std::array<char, kCapacity> bytes_;
};

enum class Presence : std::uint32_t { Vacant, Live, Exited, Vanished };

/// One process.
struct alignas(64) Member {
  Doorbell doorbell;                          // its workers sleep here
  std::atomic<std::uint32_t> memory_waiters;  // while 0, writers need not ring
  std::atomic<std::uint64_t> idle_at;         // the epoch in which it last found nothing to do; 0 while busy

  alignas(64) std::atomic<int> unfinished_kernels;

  alignas(64) std::atomic<Presence> presence;
  pid_t process;
  int rank;
  std::atomic<int> rank_in_turns;  // the same from run to run, which its slot is not
  std::atomic<bool> has_pollers;
  std::atomic<bool> may_wake_itself;  // a timed wait, a turn to come, or a host blocked where tilepod cannot see
  std::atomic<bool> hosts_wait;
  // While both stay as they were at its last look, it has nothing new to find. 0 if it must look in every epoch.
  std::atomic<std::uint64_t> silent_changes_seen;
  std::atomic<std::uint32_t> rings_seen;

  std::atomic<bool> waits_in_mpi;
  std::atomic<bool> mpi_message_is_long;
  std::atomic<std::uint64_t> mpi_polls;  // the MPI epoch in the upper half, and the polls since it began
  std::atomic<std::uint32_t> mpi_polls_needed;
  std::atomic<std::uint32_t> mpi_settled_at;
  std::atomic<std::uint64_t> mpi_meetings;  // of the whole world that it has come to, from MPI_Init on
  std::atomic<bool> is_in_mpi_meeting;

  std::atomic<std::uint32_t> listed_for;  // the request that its list answers
};

struct JobPage {
  // Set by `tilepod run` before any member starts.
  bool has_supervisor;
  bool launcher_stops_ranks;
  int ranks_kept;
  pid_t supervisor;
  int debugged_rank_plus_one;
  std::atomic<pid_t> debugged_process;  // set by that rank once it holds still
  bool debugger_comes_first;            // then it holds still at its start
  std::atomic<bool> debugger_has_left;
  bool is_observed;
  bool is_checked;  // faults are then reported as events
  bool is_timed;    // turns and clocks then follow the model
  bool skips_data;
  int ranks_per_server;             // of the system that the job was given, for the collectives; else 0
  std::atomic<bool> wants_details;  // beside the model's ops: each call, step and operand
  bool is_reordered;                // operations then run as late or as early as the seed has it
  std::uint64_t reorder_seed;
  std::uint64_t traced_blocks;  // a bit for each, modulo 64; they report their callers
  bool passes_lone_waits;       // so that a trace shows all of a kernel that lacks a set_flag
  SharedName observation;
  Clock::time_point started;
  double timeout_seconds;  // 0 for none

  // Set by the processes that keep the ranks of `tilepod run -n`.
  std::array<std::atomic<int>, kMaxMembers> rank_wait_statuses;
  std::atomic<int> ranks_ended;
  Doorbell keeper_bell;
  std::atomic<int> first_failed_rank_plus_one;
  std::atomic<int> rank_that_skipped_mpi_plus_one;

  std::array<std::atomic<bool>, kMaxMembers> has_entered_mpi;  // by rank

  SpinLock roster_lock;
  std::atomic<int> slots_used;
  std::atomic<int> joined;
  std::atomic<std::uint32_t> program;  // counts the programs that a command has run
  std::atomic<int> world_size;         // on this host
  std::atomic<bool> is_networked;      // so a quiet page does not show that nothing is under way

  alignas(64) std::atomic<std::uint64_t> epoch;  // moves whenever a member that has done something goes idle
  std::atomic<std::uint64_t> silent_changes;  // of those moves, the ones for which not all whom they concern were rung
  std::atomic<std::uint64_t> quiet_at;        // the last epoch in which every member was idle
  std::atomic<std::uint64_t> poll_round;      // moves when polls may fail again
  Doorbell launcher_bell;
  alignas(64) Doorbell mpi_epoch;  // rung whenever a rank starts or ends an MPI call

  alignas(64) Doorbell watchdog_bell;
  std::atomic<Clock::time_point> last_progress;
  std::atomic<Clock::time_point> noticed_stall;  // the `last_progress` for which a notice was given
  std::atomic<Clock::time_point> next_roster_check;
  std::atomic<std::uint32_t> list_requests;
  std::atomic<bool> stop_is_claimed;
  std::atomic<int> stop_status;
  std::atomic<bool> has_timed_out;
  std::atomic<int> worst_status;                // outlives the members, for a command that runs several programs
  std::atomic<int> raised_faults;               // that Python scripts got as exceptions
  std::atomic<std::uint32_t> shared_deadlocks;  // twice those that all members give up on, and odd while one is listed

  std::array<Member, kMaxMembers> members;
  SharedText<1 << 20> stop_message;
  SharedText<1 << 20> shared_deadlock;
  std::array<SharedText<1 << 18>, kMaxMembers> waiter_lists;
};

class Job {
 public:
  Job();
  explicit Job(const SharedName& name) : page_(name) {}

  JobPage* operator->() const { return &*page_; }
  const SharedName& name() const { return page_.file().name(); }
  std::span<Member> members() const { return {page_->members.data(), std::size_t(page_->slots_used.load())}; }
  int live_members() const;
  /// Once all have ended: one that skipped the handlers of `exit` while a kernel was queued, or null.
  const Member* member_that_dropped_kernels() const;

  /// Takes a slot until this process ends. Throws std::runtime_error if none is left.
  int join(int rank, int world_size);
  void leave(int slot);
  /// A rank of the launcher's has ended. If it never joined, the others no longer wait for it to start.
  void note_ended(int rank) const;
  /// Finds members that ended without leaving. Their slots' locks went with them.
  void notice_vanished(int own_slot);

  /// Makes the members depend on this process: they stop when it has gone.
  void become_supervisor();
  bool has_lost_supervisor() const;

  /// Makes a member look at its waits again. Until it has, it does not count as idle.
  void wake(int slot) const;
  void wake_all() const;
  /// Those that do not count as idle. The last of them to go idle has the others asked again.
  void wake_busy_members() const;

  /// Begins an epoch in which every member has to look at its waits, and returns it.
  std::uint64_t note_silent_change() const;
  /// Whether every member is idle in `epoch`. Those that were last idle in an earlier one are asked again, if they may
  /// have missed something.
  bool is_quiet(std::uint64_t epoch) const;
  /// Lets every parked poll fail again. False if there is none.
  bool release_pollers() const;

  /// Only the first caller may stop the job, so that one cause is reported.
  bool claim_stop() const { return !page_->stop_is_claimed.exchange(true); }
  void stop(ExitStatus status, std::string message) const;

 private:
  void lock_slot(int slot);
  bool is_abandoned(int slot) const;

  Shared<JobPage> page_;
};

}  // namespace tilepod::fabric
