// Runs this process's fibers on a few threads, wakes its waiters, and tells the job when it has nothing left to do.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "runtime/fiber.hpp"
#include "runtime/page_pool.hpp"
#include "runtime/settings.hpp"

namespace tilepod::runtime {

class HostThread;

/// One line of the list of who waits for what.
struct Listing {
  events::ActorId actor;
  int rank;
  std::string name;
  std::string activity;
  const void* site;
  const void* script_site;
};

class Scheduler {
 public:
  /// Joins `job`.
  Scheduler(const Settings& settings, std::unique_ptr<fabric::Job> job);

  fabric::Job& job() const { return *job_.load(); }
  int slot() const { return slot_; }
  /// As in an events::ActorId.
  std::uint16_t process() const { return process_; }
  fabric::Member& member() const { return job()->members[slot_]; }
  /// Null unless the job is observed.
  events::Channel* channel() const { return channel_ ? &**channel_ : nullptr; }
  /// Reports an event of the process as a whole, in an observed job.
  void emit(const events::Event& event) const;
  PagePool& stacks() { return stacks_; }

  /// Leaves a job of one for the job of a peer. False if this process already has company elsewhere.
  bool join(const fabric::SharedName& name, int world_size);

  /// For one of `ranks` processes on this host that no launcher started, once they have met.
  void become_rank(int rank, int ranks);

  void spawn(std::unique_ptr<Fiber> fiber);
  /// Call after a change that may end a wait in this process.
  void poke() const;
  /// Wakes the waiters that can go on, and tells the job if there is none.
  void reconsider();
  /// A parked host's deadline has passed.
  void note_deadline();

  /// While set, no wait holds a block.
  void abandon_blocks(bool abandons);
  bool abandons_blocks() const { return abandons_blocks_.load(std::memory_order_relaxed); }

  bool has_runnable_fibers() const { return runnable_count_.load(std::memory_order_relaxed) > 0; }
  /// Whether another fiber can run, or a parked one may be able to.
  bool has_other_work() const { return has_runnable_fibers() || member().doorbell.rings() != scanned_rings_; }
  bool has_free_worker() const { return running_count_.load(std::memory_order_relaxed) < most_workers_; }
  bool has_spare_cpus() const { return has_spare_cpus_; }
  /// Whether a waiter may spin briefly without taking the CPU from the one it waits for.
  bool may_spin() const { return has_spare_cpus_ && !channel_ && !job()->is_networked; }

  /// These threads never launch work, so they do not keep the process from being idle.
  void ignore_threads(const std::set<pid_t>& threads);
  void forget_ended_threads();
  /// Starts such a thread, with asynchronous signals left to the program's own.
  void start_thread(const char* name, std::function<void()> body);

  /// Resumes the first waiting block of `rank`, only to hold it for the debugger. False if there is none.
  bool send_block_to_debugger(int rank);

  std::vector<Listing> list_actors();
  struct Pulse {
    bool has_progressed;  // since the last pulse
    bool has_pollers;
  };
  Pulse take_pulse();
  void note_progress() { made_progress_.store(true, std::memory_order_relaxed); }

  // For actors.
  /// In modelled time, notes a write that others may wait for, but that rings no doorbell.
  void note_silent_store() { has_acted_silently_.store(true, std::memory_order_relaxed); }
  void make_runnable(Fiber& fiber);
  /// Registers the calling thread as waiting, until the actor is resumed or `withdraw_host` is called.
  /// If it waits for a stream, it first runs that stream's fibers for as long as that pays.
  void park_host(HostThread& host);
  void withdraw_host(Actor& host);
  void pass_turn();

 private:
  void work();
  void enqueue(Fiber& fiber);
  int busy_workers() const;
  bool has_room_for_worker() const;
  void summon_worker();
  void start_worker();
  void help(HostThread& host, events::ActorId stream, std::unique_lock<std::mutex>& lock);
  void run_next(std::unique_lock<std::mutex>& lock, bool as_helper);
  void wake_team(const void* team);
  void settle();
  void scan();
  bool can_go_on(const Actor& actor) const;
  void note_action();
  void note_action(const Actor& actor);
  void add_parked(Actor& actor);
  void remove_parked(std::size_t index);
  void wake(std::size_t index);
  void serve_turn();
  void declare_idle(std::uint64_t epoch, std::uint64_t silent_changes);
  bool hosts_are_idle();
  /// Puts the actors that want a turn and can go on onto the job's board. Returns whether there is any.
  bool list_turn_requests();

  const Settings& settings_;
  std::atomic<fabric::Job*> job_;
  std::atomic<int> slot_;
  std::uint16_t process_ = settings_.world_size > 1 ? settings_.rank : slot_.load();
  std::atomic<int> most_workers_ = settings_.cpu_share.workers;
  std::atomic<bool> has_spare_cpus_ = settings_.cpu_share.has_spare_cpus;
  std::optional<fabric::Shared<events::Channel>> channel_;
  PagePool stacks_{Fiber::kStackBytes};

  std::mutex mutex_;
  std::deque<Fiber*> runnable_;
  std::atomic<std::size_t> runnable_count_ = 0;
  std::vector<Fiber*> running_;
  std::atomic<int> running_count_ = 0;
  std::vector<Actor*> parked_;
  std::uint32_t handovers_ = 0;
  int workers_ = 0;
  int idle_workers_ = 0;
  bool has_helper_ = false;  // a waiting host, which stands in for one worker
  std::atomic<Fiber*> helpers_fiber_ = nullptr;
  fabric::Clock::time_point stream_started_;
  int prompt_waits_ = 0;  // how often in a row a host has come to help right after it started a stream
  std::atomic<std::uint32_t> scanned_rings_ = 0;
  bool has_acted_ = true;  // since it last moved the job's epoch
  std::atomic<bool> has_acted_silently_ = true;
  std::optional<std::uint64_t> turn_in_use_;
  std::set<pid_t> quiet_threads_;  // ours, MPI's and hosts that are parked
  std::set<pid_t> woken_hosts_;    // taken to be running until the next `reconsider`, which spares a census
  bool are_all_threads_quiet_ = false;
  fabric::Clock::time_point hosts_blocked_since_ = fabric::kNever;
  bool a_host_polls_ = false;
  bool holds_polls_ = false;
  std::atomic<bool> made_progress_ = false;
  std::atomic<bool> abandons_blocks_ = false;
};

}  // namespace tilepod::runtime
