// The listener behind `tilepod check`.
#pragma once

#include "check/core_checker.hpp"
#include "check/leaks.hpp"
#include "events/channel.hpp"

namespace tilepod::check {

class Checker : public events::Listener {
 public:
  explicit Checker(Findings::Locate locate) : findings_(std::move(locate)) {}

  void receive(events::ActorId actor, std::span<const events::Event> batch) override;

  /// The findings since the last call.
  std::vector<report::Finding> take_findings();
  /// Call it once the job has ended.
  const Leaks& leaks();
  std::uint64_t launches() const { return launches_; }
  /// The kernels that were built without hooks, so that their plain loads and stores are not seen.
  const std::set<std::string>& unhooked_kernels() const { return unhooked_kernels_; }
  /// Whether one of the findings ended the job.
  bool was_stopped() const { return was_stopped_; }

 private:
  /// The threads of a process count as one host, since their own synchronisation is not seen.
  struct Host {
    Timeline timeline;
    std::uint64_t last_small_read = 0;
  };
  struct Stream {
    Timeline timeline;
    std::deque<ActionPtr> queued = {};
    std::map<std::uint64_t, Release> finished = {};
    events::Launch launch = {};
    std::string kernel = {};
    std::vector<events::LaunchSite> next_launch_sites = {};
    std::shared_ptr<const std::vector<events::LaunchSite>> launch_sites = {};
    Past kernel_start = {};
    Clock blocks_ended = {};
    /// A kernel's last wait that passed on an old value, for the kernel after it.
    ActionPtr idle_wait = {};
    ActionPtr idle_wait_of_last_kernel = {};
  };
  struct Process {
    int rank = 0;
    std::vector<std::weak_ptr<Identity>> actors;  // its host and streams, which may act before its rank is known
  };
  /// A command may run several programs, one after the other.
  struct Program {
    explicit Program(Findings& findings) : world(findings) {}

    World world;
    std::map<int, Process> processes;
    std::map<int, Host> hosts;
    std::map<events::ActorId, Stream> streams;
    std::map<events::ActorId, CoreChecker> cores;
    std::map<Slot, events::Access> copy_sources;  // of hosts and streams, until the write of the copy
    std::vector<events::ActorId> new_waiters;     // the cores that have begun a wait since the last turn
    std::uint64_t order_at_last_turn = 0;
  };

  void handle(events::ActorId actor, const events::Event& event);
  void handle_on_host(Host& host, const events::Event& event);
  void handle_on_stream(events::ActorId actor, const events::Event& event);
  void handle_shared(Timeline& timeline, const events::Event& event, bool may_poll);
  void access_from_outside(Timeline& timeline, const events::Access& access, bool may_poll);
  void begin_waits();
  void end_program();
  void start_or_end(events::ActorId core, const events::Block& block);
  void report(events::ActorId actor, const events::Problem& problem);
  void forget(events::ActorId actor);
  std::shared_ptr<const Identity> identify(events::ActorId actor, std::string name);
  Host& host_of(events::ActorId actor);
  Stream& stream_of(events::ActorId actor);
  Timeline& timeline_of(events::ActorId actor);

  Findings findings_;
  std::uint32_t program_number_ = 0;
  std::unique_ptr<Program> program_ = std::make_unique<Program>(findings_);
  std::map<events::ActorId, std::string> texts_;
  std::uint64_t launches_ = 0;
  std::set<std::string> unhooked_kernels_;
  Leaks leaks_;
  bool was_stopped_ = false;
};

}  // namespace tilepod::check
