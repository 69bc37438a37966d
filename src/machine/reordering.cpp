#include "machine/reordering.hpp"

#include "events/mix.hpp"
#include "machine/core.hpp"

namespace tilepod::machine {
namespace {

unsigned bit_of_pipe(Pipe pipe) { return 1U << static_cast<int>(pipe); }

}  // namespace

Pace::Pace(std::uint64_t seed, std::uint64_t core)
    : is_erratic_(seed % 8 >= 6),
      transfers_overtake_(seed % 8 >= 4),
      loses_second_sets_(seed % 2 == 1),
      random_(events::key_of(seed, core)) {
  // Pipes that run early under the same seed belong to different kinds of core.
  const std::array<unsigned, 4> in_turn = {bit_of_pipe(Pipe::Mte2), bit_of_pipe(Pipe::V) | bit_of_pipe(Pipe::M),
                                           bit_of_pipe(Pipe::Mte3) | bit_of_pipe(Pipe::Fix), bit_of_pipe(Pipe::Mte1)};
  if (seed % 8 < in_turn.size()) early_pipes_ = in_turn[seed % 8];
}

bool Pace::runs_early(Pipe pipe) {
  if (is_erratic_) return events::mix(++random_) % 4 == 0;
  return (early_pipes_ & bit_of_pipe(pipe)) != 0;
}

bool Pace::yields_after_signal() {
  constexpr int kFirstSignals = 8;
  return ++signals_ <= kFirstSignals || events::mix(++random_) % kFirstSignals == 0;
}

Reordering::Reordering(Core& core)
    : pace(core.scheduler().job()->reorder_seed,
           events::key_of(core.rank(), core.grid().task, core.place().index() * 2 + (core.place().is_cube ? 1 : 0))),
      late_writes(core),
      cache(core),
      core_(core) {}

void Reordering::note_access(const events::Access& access, const Region& region) {
  const bool is_shared = region.space == Space::Global || region.core != isa::kOwnCore;
  if (!is_shared) return late_writes.note_access(access);
  cache.hide_from_operation();
  if (access.use == Use::Read) return;
  if (!core_.has_turn()) core_.take_turn();
  bytes_left_in_turn_ = kBytesInTurn;
}

void Reordering::end_turn() {
  cache.hide_from_others();
  bytes_left_in_turn_ = kBytesInTurn;
}

bool Reordering::keeps_turn(const events::Step& work) {
  constexpr std::uint64_t kProductsPerByte = 8;
  bytes_left_in_turn_ -= static_cast<std::int64_t>(work.pipe == Pipe::M ? work.amount / kProductsPerByte : work.amount);
  return bytes_left_in_turn_ > 0;
}

}  // namespace tilepod::machine
