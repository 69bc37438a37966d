// The shared memory between the ranks of an observed job and the tilepod process: events one way, turns the other.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "events/event.hpp"
#include "events/site_table.hpp"
#include "fabric/job.hpp"

namespace tilepod::events {

/// The most items that `check --fix` keeps of one core's trace.
inline constexpr std::size_t kMostTracedItems = 50'000;

std::vector<Event> text_events(std::string_view text);

class Listener {
 public:
  virtual ~Listener() = default;
  /// Batches of one actor arrive in order, and what happened in a turn arrives before any later turn.
  virtual void receive(ActorId actor, std::span<const Event> batch) = 0;
  /// Answers a FindingsRequest.
  virtual std::string take_new_errors() { return {}; }
};

class EventRing {
 public:
  static constexpr std::size_t kMaxBatch = 512;

  /// Waits while the ring is full, and rings `reader` when it should be drained.
  void write(ActorId actor, std::span<const Event> batch, fabric::Doorbell& reader);
  /// The same for any number of events, which it cuts into batches.
  void write_all(ActorId actor, std::span<const Event> events, fabric::Doorbell& reader);
  /// Stops at a batch that is still being written, whose writer then rings, unless the writers have ended.
  void drain(Listener& listener, bool have_writers_ended);

 private:
  static constexpr std::size_t kEvents = 1 << 16;
  static constexpr std::size_t kBatches = 1 << 12;

  struct Batch {
    ActorId actor;
    std::uint64_t first;
    std::uint64_t count;
    std::atomic<std::uint64_t> number;  // from 1 on, once its events are there
  };

  fabric::SpinLock writer_lock_;
  std::uint64_t events_written_;
  std::atomic<std::uint64_t> batches_written_;
  alignas(64) std::atomic<std::uint64_t> events_read_;
  std::atomic<std::uint64_t> batches_read_;
  std::atomic<std::uint64_t> awaited_batch_;
  fabric::Doorbell drained_;
  std::array<Batch, kBatches> batches_;
  std::array<Event, kEvents + kMaxBatch> events_;  // a batch runs past the end rather than wrap
};

/// In a checked job, later kinds let earlier ones go first. So a hand-written poll spins before its flag is written,
/// which shows whether it cleans its line, and a wait sees as many as possible of the signals that could end it.
enum class Precedence : std::uint8_t { Ordinary, Write, WriteByPipe, SignalWait };

/// Turns come in rounds. Once the whole job is idle, each member has listed its actors that could go on. The last to go
/// idle orders them, or in modelled time the tilepod process, and they pass the turn along that order.
struct TurnBoard {
  static constexpr std::size_t kMaxRequests = 8192;  // per process
  static constexpr std::size_t kMaxGrants = kMaxRequests * fabric::kMaxMembers;

  struct Request {
    ActorId actor;
    Precedence precedence;
  };
  struct Requests {
    std::atomic<std::uint32_t> count;
    std::array<Request, kMaxRequests> actors;
  };
  struct Grant {
    ActorId actor;
    int slot;
    Precedence precedence;
    std::int64_t nanoseconds = 0;  // the actor's clock, in modelled time
  };
  struct Turn {
    std::uint64_t number;
    Grant grant;
  };

  bool is_round_open() const { return current < granted; }
  /// Nothing between rounds. Anyone may ask at any time.
  std::optional<Turn> open_turn() const;
  /// Ends `turn` unless it is over, and wakes whoever is next.
  void pass(std::uint64_t turn, const fabric::Job& job);

  fabric::SpinLock opening;
  std::uint64_t seed;
  int rounds_held;
  alignas(64) std::atomic<std::uint64_t> current;  // turns are numbered through the job
  std::atomic<std::uint64_t> granted;
  std::atomic<std::uint64_t> round_start;
  std::array<Grant, kMaxGrants> grants;
  std::array<Requests, fabric::kMaxMembers> requests;
};

/// The tilepod process's reply to a ClockRead or a FindingsRequest.
struct Answer {
  fabric::Doorbell is_given;
  std::int64_t nanoseconds;
  fabric::SharedText<1 << 16> findings;
};

struct Channel {
  EventRing ring;
  TurnBoard turns;
  SiteTable sites;
  std::array<Answer, fabric::kMaxMembers> answers;
  /// A lock for each word, by its offset: a checked job holds it from a plain store until the value has been read back.
  std::array<std::atomic<bool>, 4093> has_unread_store;
};

}  // namespace tilepod::events
