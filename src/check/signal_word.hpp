// What a wait on one signal may rely on. It is not what the wait happened to see: any writes that would have satisfied
// it could have been the ones, so it learns only what all such sets of writes have in common.
#pragma once

#include <deque>
#include <optional>

#include "check/timeline.hpp"
#include "tilepod/isa/units.hpp"

namespace tilepod::check {

class SignalWord {
 public:
  /// The word has been given `value` by these writes, of which `fresh` are new since its last value was noted.
  void note_write(std::int32_t value, std::vector<ActionPtr> writes, std::vector<Stamp> fresh = {});
  /// This write is overwritten before any signal or wait has seen its value.
  void note_unseen_write(Stamp write);
  void note_add(std::int32_t amount, std::int32_t value_after, ActionPtr add);

  enum class Outcome : std::uint8_t {
    Learnt,
    Initial,   // a value that no kernel wrote was enough
    Leftover,  // a value that the waiter had seen before was enough
  };
  Outcome wait(Timeline& waiter, isa::Comparison comparison, std::int32_t operand) const;

  /// Whether the waiter knows of no write to it, and nobody has cleared it.
  bool may_be_unwritten_for(const Timeline& waiter) const;

  /// As the latest signal has left it.
  std::int64_t value() const;
  /// The latest few signals, oldest first.
  std::vector<ActionPtr> senders() const;

  /// The order of the latest plain write that `note_write` was told of.
  std::uint64_t synchronised_at = 0;
  bool began_unwritten = false;

 private:
  struct Add {
    Stamp stamp;  // the action's, at hand for the waits that go through all adds
    ActionPtr action;
    std::int64_t amount;
    std::int64_t value_after;
    std::size_t follows;  // it comes after this many of the era's first adds
  };
  /// From one write that fixes the value to the next.
  struct Era {
    std::int64_t value;
    std::vector<ActionPtr> writes;
    std::vector<Stamp> fresh;  // with those that nobody saw before them
    Clock earlier_adds;        // those that `value` includes
    std::deque<Add> adds;
    std::size_t absorbed = 0;

    /// What the first `count` of `adds` make of `value`.
    std::int64_t value_after(std::size_t count) const { return count == 0 ? value : adds[count - 1].value_after; }
    /// How many of `adds`, from the front, are known.
    template <typename Knows>
    std::size_t known_run(Knows knows) const;
    void absorb_oldest(std::size_t count);
  };

  static bool learn_from_adds(Timeline& waiter, const Era& era, std::size_t known_run, std::int64_t needed);

  std::deque<Era> eras_;
  std::deque<Stamp> unseen_;  // since the last era began
};

}  // namespace tilepod::check
