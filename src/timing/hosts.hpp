// The clocks of hosts and streams. They share nothing, so their events are timed as they arrive, in nanoseconds.
#pragma once

#include <deque>
#include <set>
#include <utility>

#include "timing/names.hpp"
#include "timing/torch_operators.hpp"

namespace tilepod::timing {

class Hosts {
 public:
  struct Task {
    double ready = 0;  // when it has reached the device
    std::uint32_t site = 0;
  };

  struct Written {
    std::uint32_t buffer;
    std::int64_t offset;
    std::int64_t bytes;
  };

  explicit Hosts(Names& names) : names_(names) {}

  void take(const chip::Speeds& speeds, events::ActorId actor, const events::Event& event);
  double clock_of(events::ActorId actor) { return clock(actor).now; }
  /// When a turn that the actor asks for is due.
  double turn_of(events::ActorId actor);
  std::uint32_t site_of_call(events::ActorId host) { return clock(host).site; }
  const Task& running_task(events::ActorId stream) { return clock(stream).task; }
  void hold_stream(events::ActorId stream, double until);
  /// Call when the whole job is idle: hosts that appear later start from the clocks that their process has now.
  void note_idle();
  /// What copies and fills have written since it was last asked.
  std::vector<Written> take_written() { return std::exchange(written_, {}); }
  void forget(events::ActorId actor);
  /// For the next program of a command, which starts when all of this one has ended.
  void restart();

  /// The sites whose first launch lay between two clock reads.
  const std::set<std::uint32_t>& timed_first_launches() const { return timed_first_launches_; }
  const TorchOperators& operators() const { return operators_; }

 private:
  struct Clock {
    double now = 0;
    std::uint32_t site = 0;
    int idle_reads = 0;
    double copied_bytes = 0;  // read by the current call

    // Of a host.
    std::uint64_t launches = 0;
    bool has_read_clock = false;
    std::vector<std::uint32_t> first_launches;  // since then
    std::set<std::uint32_t> seen_launches;

    // Of a stream.
    std::deque<Task> queued;
    Task task;
    bool is_in_task = false;
    std::vector<double> finished{0};
  };

  Clock& clock(events::ActorId actor);
  double latest_host_of(int rank) const;
  void take_task(const chip::Speeds& speeds, Clock& own, const events::Task& task, bool is_host);
  void take_copy(const chip::Speeds& speeds, Clock& own, const events::Access& access);
  void note_clock_read(Clock& own);

  Names& names_;
  std::vector<Written> written_;
  std::map<events::ActorId, Clock> clocks_;
  std::map<int, double> process_clocks_;
  std::map<int, double> ended_hosts_;  // the latest clock, by rank
  double latest_end_ = 0;
  double program_start_ = 0;
  std::unordered_map<std::uint64_t, double> messages_;
  TorchOperators operators_;
  bool has_news_ = false;
  std::set<std::uint32_t> timed_first_launches_;
};

}  // namespace tilepod::timing
