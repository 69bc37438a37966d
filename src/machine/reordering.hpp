// What a core has under --reorder: the freedoms that its seed takes, and the state for writes that come late.
#pragma once

#include "machine/late_writes.hpp"
#include "machine/line_cache.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// A pipe that runs early, while all others run late, gets ahead of everything that it does not wait for. So any eight
/// seeds in a row let each pipe get ahead of all others once.
class Pace {
 public:
  Pace(std::uint64_t seed, std::uint64_t core);

  bool runs_early(isa::Pipe pipe);
  bool lets_transfers_overtake(isa::Pipe pipe) const {
    return transfers_overtake_ && (pipe == isa::Pipe::Mte2 || pipe == isa::Pipe::Mte3);
  }
  /// Whether other cores get ahead of the work behind a signal. It takes a round of turns, so later signals seldom do.
  bool yields_after_signal();
  /// A flag is one bit, so a set that finds it up is lost.
  bool loses_second_sets() const { return loses_second_sets_; }

 private:
  unsigned early_pipes_ = 0;  // a bit for each
  bool is_erratic_;
  bool transfers_overtake_;
  bool loses_second_sets_;
  std::uint64_t random_;
  int signals_ = 0;
};

/// Global memory changes only in turns, so that what others see of it depends on the seed alone.
class Reordering {
 public:
  explicit Reordering(Core& core);

  /// Before the effect of an operation.
  void note_access(const events::Access& access, const Region& region);
  /// Whether the core keeps its turn through this work, since a round of turns costs more than a little of it.
  bool keeps_turn(const events::Step& work);

  void end_turn();

  Pace pace;
  LateWrites late_writes;
  LineCache cache;

 private:
  static constexpr std::int64_t kBytesInTurn = 256 << 10;

  Core& core_;
  std::int64_t bytes_left_in_turn_ = kBytesInTurn;
};

}  // namespace tilepod::machine
