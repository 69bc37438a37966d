// Whatever runs in a pod and can wait: a host thread, a stream or a core.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "events/channel.hpp"

namespace tilepod::runtime {

class Scheduler;

struct Wait {
  /// Asked on any thread, under the scheduler's lock.
  std::function<bool()> is_over;
  /// Completes a sentence about the actor: "waits in TWAIT for ...". Empty if the wait is not worth listing.
  std::function<std::string()> describe = {};
  const void* site = nullptr;
  bool is_on_memory = false;
  /// A poll also ends when nothing else in the job can progress.
  bool is_poll = false;
  fabric::Clock::time_point deadline = fabric::kNever;
  events::Precedence precedence = events::Precedence::Ordinary;
  /// The wait lasts until this stream has got somewhere, so a host may as well do the stream's work.
  std::optional<events::ActorId> stream = {};
};

class Actor {
 public:
  Actor(Scheduler& scheduler, events::ActorId id);
  virtual ~Actor() = default;
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  events::ActorId id() const { return id_; }
  Scheduler& scheduler() const { return scheduler_; }
  /// The rank that reports show, and the actor's name within it.
  virtual int rank() const = 0;
  virtual std::string name() const = 0;
  /// For a block: the line of the script that has launched its kernel, or null.
  virtual const void* script_site() const { return nullptr; }
  /// Follows the words on its wait, if work that it has put off cannot run.
  virtual std::string describe_backlog() const { return {}; }

  bool is_observed() const { return is_observed_; }
  void emit(const events::Event& event) {
    if (is_observed_) [[unlikely]]
      log(event);
  }
  void emit_call(std::string_view name, const void* site) {
    if (!is_observed_) [[likely]]
      return;
    purpose_ = events::Purpose::Other;
    log(events::Call(name, site));
  }
  void note_purpose(events::Purpose purpose, bool follows_emit_call = true) {
    purpose_ = purpose;
    if (is_checked() && !is_reordered_ && follows_emit_call) [[unlikely]]
      std::get<events::Call>(log_.back()).purpose = purpose;
  }
  events::Purpose purpose() const { return purpose_; }
  /// Puts it in front of the latest Step, whose Accesses are still coming.
  void emit_before_step(const events::Event& event);
  void emit_text(std::string_view text);
  /// Tells the checker of a mistake.
  void emit_problem(const events::Call& call, const events::Violation& violation, events::Severity severity,
                    isa::Pipe pipe = isa::Pipe::S);
  /// The hook comes before the store, so its value is read at the next event.
  void emit_store(const events::ScalarAccess& store, const void* address);
  void flush_events();
  bool is_checked() const { return is_observed_ && is_checked_; }
  bool is_timed() const { return is_observed_ && is_timed_; }
  /// Under --reorder an actor takes turns, but nobody listens.
  bool is_reordered() const { return is_observed_ && is_reordered_; }
  /// The modelled time of a host or a stream, in nanoseconds. It takes no turn.
  std::int64_t ask_clock(bool follows_other_hosts = false);
  /// For a host in a checked job: the errors since it last asked.
  std::string ask_new_errors();

  /// Returns once the wait has been seen to be over. In an observed job the actor then has the turn: nothing else in
  /// the job runs until `end_turn`.
  void await(const Wait& wait);
  void take_turn(events::Precedence precedence = events::Precedence::Ordinary) {
    if (is_observed_) [[unlikely]]
      await({.is_over = [] { return true; }, .precedence = precedence});
  }
  /// Passes the turn on and pauses until its round is over, so that no later turn depends on this actor's speed.
  void end_turn() {
    if (has_turn_ && !keeps_turns_) [[unlikely]]
      leave_turn();
  }
  /// The same, also for an actor that keeps its turns.
  void leave_turn() {
    if (!has_turn_) return;
    pass_turn();
    let_round_end();
  }
  /// Lets all go first that can.
  void take_next_turn() {
    if (has_turn_) pass_turn();
    take_turn();
  }
  /// Before the first plain store since the last turn, which may be to a flag.
  void let_polls_go_first(events::Precedence write = events::Precedence::Write);
  /// Waits until the open round of turns is over. An actor that another started in its turn calls this first.
  void let_round_end();
  bool has_turn() const { return has_turn_; }

  /// The cores of a mixed block share one. They work on the same data, so a thread goes on with the one that its last
  /// fiber has released.
  const void* team() const { return team_; }

 protected:
  const void* team_ = nullptr;
  /// If set, `end_turn` does nothing: the actor keeps its turn until it has to wait, or calls `leave_turn`.
  bool keeps_turns_ = false;

  /// Hands the actor to the scheduler until `resume`.
  virtual void suspend() = 0;
  /// Called under the scheduler's lock.
  virtual void resume() = 0;

  /// Called after a wait while the scheduler abandons blocks. A block does not return from it.
  virtual void give_up() {}

  virtual void before_passing_turn() {}
  virtual void before_parking() {}
  void log(const events::Event& event);
  void log_form(const events::OpForm& form);
  /// Room for so many words of PackedOps. A step's events must stay together if `emit_before_step` may follow.
  std::uint64_t* log_words(std::size_t count, bool may_flush) {
    if (words_left_ < count) begin_words(may_flush);
    return words_end_ - std::exchange(words_left_, words_left_ - count);
  }

  const Wait& current_wait() const { return *wait_; }
  /// The next plain store asks for a turn again.
  void forget_stores() { has_stored_since_turn_ = false; }
  /// From now on, logs the callers of each call and each plain access, as far as a trace can hold them.
  void report_callers() { callers_left_ = events::kMostTracedItems; }
  void stop_reporting() { is_observed_ = false; }

  void read_stored_value();

  Scheduler& scheduler_;
  events::ActorId id_;

 private:
  friend class HostThread;
  friend class Scheduler;

  template <typename Read>
  auto ask(const events::Event& question, Read read);
  void begin_words(bool may_flush);
  void log_callers(const events::Event& event);
  std::atomic<bool>& claim_on_word_of(const events::ScalarAccess& store) const;
  void park(const Wait& wait, bool wants_turn);
  void pass_turn();

  bool is_observed_;
  bool is_checked_;
  bool is_timed_;
  bool is_reordered_;
  events::Purpose purpose_ = events::Purpose::Other;  // of its current call
  std::size_t callers_left_ = 0;
  std::uintptr_t last_traced_site_ = 0;
  bool has_turn_ = false;
  bool has_stored_since_turn_ = false;
  const void* unread_store_ = nullptr;
  std::size_t unread_store_at_ = 0;  // in the log
  std::vector<events::Event> log_;
  std::uint64_t* words_end_ = nullptr;
  std::size_t words_left_ = 0;  // in the last event of the log

  // Set while parked.
  const Wait* wait_ = nullptr;
  bool wants_turn_ = false;
  bool is_wanted_by_debugger_ = false;
  std::uint64_t poll_round_ = 0;
};

}  // namespace tilepod::runtime
