// One process's end of a job that spans hosts: its requests to others' windows, theirs to its own, and short notices.
#pragma once

#include <deque>

#include "fabric/window_server.hpp"
#include "fabric/wire.hpp"

namespace tilepod::fabric {

/// Drawn at random for each job. A message without it is dropped.
using JobKey = std::array<std::uint64_t, 2>;

/// What tells one host from another. Processes that share it can share memory.
std::string host_identity();

enum class Topic : std::uint8_t { Request, Reply, Refusal, LetGo, Seat, Heartbeat, Stop, Goodbye };

/// Peers are numbered as in MPI's world. One thread calls `serve`, which calls the listeners; any may call the rest.
class Network {
 public:
  /// A peer that owes an answer and stays silent for this long is lost.
  static constexpr std::chrono::seconds kPatience{15};

  struct Options {
    int own;
    JobKey key;
    bool is_tcp;
    bool spans_hosts;
    std::function<const Job&()> job;
    std::function<void()> on_completion;
    std::function<void(int peer, Topic topic, std::string_view text)> on_notice;
    std::function<void(int peer, const std::string& cause, bool is_awaited)> on_loss;
    std::function<void()> on_stranger;
    bool has_spare_cpus = false;
  };

  /// Starts to listen. Throws std::runtime_error.
  explicit Network(Options options);

  const Options& options() const { return options_; }
  std::string address() const { return wire_->address(); }
  void introduce(std::vector<std::string> addresses);
  int peers() const { return static_cast<int>(peers_.size()); }
  WindowServer& windows() { return windows_; }

  /// They are done in any order.
  void submit(int peer, std::span<const RemoteRequest> requests);
  void tell(int peer, Topic topic, std::string text = {});
  void serve(std::chrono::milliseconds patience);

 private:
  struct Envelope {
    JobKey key;
    std::int32_t sender;
    Topic topic;
    std::uint64_t ticket;  // of a batch, and of its reply
  };
  using Batch = std::vector<RemoteRequest>;
  struct Peer {
    std::deque<RemoteRequest> queued;
    std::int64_t queued_bytes = 0;
    std::map<std::uint64_t, Batch> in_flight;  // by ticket
    Clock::time_point awaited_since;
    std::string loss;
  };
  struct Notice {
    int peer;
    Topic topic;
    std::string text;
  };

  std::string header_of(Topic topic, std::uint64_t ticket = 0, std::span<const RemoteRows> requests = {}) const;
  void send_text(int peer, Topic topic, std::string text);
  static Batch take_batch(Peer& peer);
  void send_batch(int peer, std::uint64_t ticket);
  void lose(int peer, const std::string& cause);

  Wire::Landing receive(std::string_view header, std::size_t bytes);
  Wire::Landing receive_request(const Envelope& envelope, std::string_view records, std::size_t bytes);
  Wire::Landing receive_reply(const Envelope& envelope, std::size_t bytes);
  Wire::Landing receive_notice(const Envelope& envelope, std::size_t bytes);

  Options options_;
  WindowServer windows_;
  std::mutex mutex_;  // for what is queued
  std::vector<Peer> peers_;
  std::vector<Notice> notices_;
  std::uint64_t tickets_ = 0;
  std::unique_ptr<Wire> wire_;
};

}  // namespace tilepod::fabric
