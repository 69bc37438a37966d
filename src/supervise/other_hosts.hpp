// What a job's page does for one host, done between hosts: noticing a loss or a deadlock, stopping, and leaving
// together.
#pragma once

#include <optional>

#include "fabric/network.hpp"
#include "runtime/scheduler.hpp"

namespace tilepod::supervise {

class OtherHosts {
 public:
  using SeatListener = void (*)(int peer, std::string_view text);

  /// `leaders` has the first rank of each rank's host. It starts to listen. Throws std::runtime_error.
  OtherHosts(runtime::Scheduler& scheduler, int own, std::vector<int> leaders, fabric::JobKey key, bool is_tcp,
             SeatListener on_seat);

  /// Starts the thread that serves the network.
  void start(std::vector<std::string> addresses);
  fabric::Network& network() { return network_; }
  bool spans_hosts() const { return network_.options().spans_hosts; }
  /// Over TCP alone, each rank counts as a host.
  int host_of(int rank) const { return network_.options().is_tcp ? rank : leaders_[rank]; }
  bool shares_memory_with(int rank) const { return host_of(rank) == host_of(own_); }

  /// For the watchdog. `stuck_epoch` is 0 unless this host has long been stuck in it. Returns the list of all hosts'
  /// waiters, on rank 0, once none can go on.
  std::optional<std::string> beat(std::uint64_t stuck_epoch);
  void announce_stop(int status);
  /// From now on a rank may end without a word.
  void note_finalised() { is_finalised_ = true; }
  /// With `waits`, this rank's windows stay until all ranks have come here.
  void leave(bool waits);
  /// Returns once the network is no longer served.
  void close();

 private:
  struct Host {
    fabric::Clock::time_point heard_at;
    std::string waiters;  // empty unless it is stuck
    fabric::Clock::time_point stuck_since = fabric::kNever;
  };

  void on_notice(int peer, fabric::Topic topic, std::string_view text);
  void on_loss(int peer, const std::string& cause, bool is_awaited);
  void note_gone(int peer);
  void stop_for(const std::string& cause);

  runtime::Scheduler& scheduler_;
  int own_;
  std::vector<int> leaders_;
  SeatListener on_seat_;
  fabric::Network network_;

  std::mutex mutex_;
  std::map<int, Host> hosts_;  // by leader
  std::vector<bool> has_gone_;
  fabric::Clock::time_point next_beat_;
  std::uint64_t listed_epoch_ = 0;
  std::string own_waiters_;
  std::atomic<bool> is_finalised_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_closed_ = false;
  std::mutex serving_;
  std::atomic<bool> is_dismissed_ = false;
};

/// Null unless the job spans hosts or asks for TCP. It is never destroyed, like the pod.
OtherHosts* other_hosts();
void set_other_hosts(OtherHosts* others);

}  // namespace tilepod::supervise
