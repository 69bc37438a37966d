// The operations that a core has issued, and that its pipes have yet to run.
#pragma once

#include <deque>
#include <functional>

#include "events/event.hpp"
#include "machine/pipe_flags.hpp"
#include "machine/registers.hpp"

namespace tilepod::machine {

class Core;
class Pace;

/// What an operation keeps of the moment of its issue.
struct Issue {
  const char* instruction;
  const void* site;
  events::Purpose purpose;
  std::uint64_t instruction_number;
  Registers::Settings settings;
};

/// A core has them from its first wait that comes before its set, and under --reorder from its start. Whatever runs an
/// entry runs what that depends on first, and nothing else.
class PipeQueues {
 public:
  /// Without a `pace`, everything runs as soon as it can.
  PipeQueues(Core& core, Pace* pace) : core_(core), pace_(pace) {}

  /// Whether an entry is running. Flags and barriers are then steps inside it, and are not queued.
  bool is_running() const { return running_ != nullptr; }
  bool holds_back(isa::Pipe pipe) const {
    return !is_running() && pipe != isa::Pipe::S && (pace_ != nullptr || !queue_of(pipe).empty());
  }
  /// Entries are numbered from 1, in the order of their issue.
  std::uint64_t issued() const { return issued_; }

  void push_work(isa::Pipe pipe, std::function<void()> work) { push(pipe, {Kind::Work, std::move(work)}); }
  /// For other cores, behind all earlier work of the pipe.
  void push_signal(isa::Pipe pipe, std::function<void()> send) { push(pipe, {Kind::Signal, std::move(send)}); }
  void push_barrier(const events::Barrier& barrier);
  /// `count` is what the flag has counted before, in program order.
  void push_set(const events::Flag& set, int count);
  void push_wait(const events::Flag& wait, int count);

  /// Holds the scalar unit until a pipe is empty, or all are. `at` names the place, for the report of a deadlock.
  void drain(isa::Pipe pipe, const char* at);
  /// Runs all that can run.
  void catch_up();
  /// Runs each pipe up to its last entry that other cores can see, as far as it can.
  void publish();
  /// Runs what was there at the last call, so that nothing waits for ever.
  void run_old_entries();
  /// The core has signalled, so other cores may get ahead of what is queued.
  void note_signal() { issued_before_signal_ = is_running() ? running_->number : issued_; }
  /// For a core that waits for others. Empty if each wait in the queues has its set.
  std::string describe_lone_wait() const;

 private:
  enum class Kind : std::uint8_t { Work, Signal, Barrier, Set, Wait };
  enum class State : std::uint8_t { Queued, Visited, Done };

  struct Entry {
    Kind kind;
    std::function<void()> run;
    PipeFlags::Name flag{};
    /// Whether a set has its wait, or a wait its set.
    bool is_paired = false;
    std::uint64_t set_number = 0;  // of a wait's set, unless that was done
    State state = State::Queued;
    std::uint64_t number = 0;
    Issue issue{};
  };
  using Queue = std::deque<Entry>;

  Queue& queue_of(isa::Pipe pipe) { return queues_[PipeFlags::index_of(pipe)]; }
  const Queue& queue_of(isa::Pipe pipe) const { return queues_[PipeFlags::index_of(pipe)]; }
  Entry flag_entry(const events::Flag& flag);
  void push(isa::Pipe pipe, Entry entry);
  bool finish(isa::Pipe pipe, std::size_t index);
  bool finish_earlier(isa::Pipe pipe, std::size_t index);
  bool finish_set_of(const Entry& wait);
  bool finish_up_to(isa::Pipe pipe, std::uint64_t number);
  void run(isa::Pipe pipe, Entry& entry);
  void tidy();
  const Entry* first_wait() const;
  [[noreturn]] void stall(const char* at);

  Core& core_;
  Pace* pace_;
  std::array<Queue, PipeFlags::kPipes> queues_;
  const Entry* running_ = nullptr;
  std::uint64_t issued_ = 0;
  std::uint64_t issued_long_ago_ = 0;
  std::uint64_t reported_instruction_ = 0;  // whose Call the listeners have heard last; 0 for the current one
  std::uint64_t issued_before_signal_ = 0;
  bool has_stalled_ = false;
};

}  // namespace tilepod::machine
