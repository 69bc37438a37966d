#include "events/rounds.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "events/mix.hpp"

namespace tilepod::events {
namespace {

/// Actors are held back for at most this many rounds, since those that go first may be waiting for them in a loop.
constexpr int kMostRoundsHeld = 32;

/// Under --reorder an actor goes on only while none that is quicker can. Any eight seeds in a row make the slow ones
/// every other rank and then the rest, one kind of core or every other core and then the rest, and some by chance.
int slowness_of(ActorId actor, std::uint64_t seed) {
  const std::uint64_t side = seed / 4;
  if (seed % 4 == 0)
    return static_cast<int>((actor.rank + actor.device + side) % 2 * 2) + (is_core(actor.kind) ? 1 : 0);
  if (!is_core(actor.kind)) return 0;
  if (seed % 4 == 1)
    return 1 + static_cast<int>((actor.kind == ActorKind::Cube ? side : side + 1) % 2 * 2 + (actor.index + side) % 2);
  return 1 + static_cast<int>(key_of(seed, std::bit_cast<std::uint64_t>(actor)) % 3);
}

// These return how many of the grants, from the front, make up the round.

std::size_t hold_back(TurnBoard& turns, std::span<TurnBoard::Grant> grants) {
  constexpr std::size_t kFewWaits = 8;
  std::ranges::stable_sort(grants, {}, &TurnBoard::Grant::precedence);
  const Precedence first = grants.front().precedence;
  const std::size_t alike = std::ranges::count(grants, first, &TurnBoard::Grant::precedence);
  if (alike < grants.size() && ++turns.rounds_held <= kMostRoundsHeld) return alike;
  turns.rounds_held = 0;
  if (first < Precedence::WriteByPipe) return grants.size();
  // Those that go first may then poll for the others' flags, or send signals that the others see.
  return alike <= kFewWaits ? 1 : alike / 2;
}

std::size_t hold_back_slow_actors(TurnBoard& turns, const fabric::Job& job, std::span<TurnBoard::Grant> grants) {
  const auto slowness = [&](TurnBoard::Grant grant) {
    grant.actor.rank = job->members[grant.slot].rank_in_turns;
    return slowness_of(grant.actor, turns.seed);
  };
  std::ranges::stable_sort(grants, {}, slowness);
  const std::size_t quickest = std::ranges::count(grants, slowness(grants.front()), slowness);
  if (quickest < grants.size() && ++turns.rounds_held <= kMostRoundsHeld) return quickest;
  turns.rounds_held = 0;
  return grants.size();
}

std::size_t order_by_seed(TurnBoard& turns, const fabric::Job& job, std::span<TurnBoard::Grant> grants) {
  const std::uint64_t salt = mix(mix(turns.seed + 1) + turns.granted);
  std::ranges::sort(grants, {}, [&](TurnBoard::Grant grant) {
    grant.actor.rank = job->members[grant.slot].rank_in_turns;
    return mix(salt ^ std::bit_cast<std::uint64_t>(grant.actor));
  });
  if (job->is_reordered) return hold_back_slow_actors(turns, job, grants);
  return job->is_checked ? hold_back(turns, grants) : grants.size();
}

}  // namespace

bool open_round(TurnBoard& turns, const fabric::Job& job, std::uint64_t epoch, Pacer* pacer) {
  const std::lock_guard guard(turns.opening);
  if (job->epoch != epoch) return true;
  std::size_t count = 0;
  for (int slot = 0; slot < job->slots_used; ++slot) {
    if (job->members[slot].presence != fabric::Presence::Live) continue;
    const TurnBoard::Requests& requests = turns.requests[slot];
    for (const TurnBoard::Request& request : std::span(requests.actors.data(), requests.count)) {
      turns.grants[count++] = {request.actor, slot, request.precedence};
    }
  }
  if (count == 0) return false;

  const std::span requests(turns.grants.data(), count);
  count = pacer != nullptr ? pacer->choose(requests) : order_by_seed(turns, job, requests);
  const int first = turns.grants[0].slot;
  turns.round_start = turns.granted.load();
  turns.granted += count;
  ++job->epoch;  // after the round is open, so that nobody is idle in the new epoch before it has ended
  job.wake(first);
  return true;
}

}  // namespace tilepod::events
