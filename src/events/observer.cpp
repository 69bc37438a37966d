#include "events/observer.hpp"

#include <algorithm>
#include <bit>

#include "events/mix.hpp"

namespace tilepod::events {

Observer::Observer(fabric::Job& job, Listener& listener, std::uint64_t seed)
    : job_(job), listener_(listener), seed_(seed) {
  job->is_observed = true;
  job->observation = channel_.file().name();
}

void Observer::serve() {
  const std::uint64_t quiet_at = job_->quiet_at;
  channel_->ring.drain(listener_);
  TurnBoard& turns = channel_->turns;
  if (const std::uint64_t turn = turns.current; turn < turns.granted) {
    if (job_->members[turns.grant(turn).slot].presence != fabric::Presence::Live) turns.pass(turn, job_);
  } else if (quiet_at != served_epoch_ && quiet_at == job_->epoch) {
    served_epoch_ = quiet_at;
    if (!open_round()) job_.release_pollers();
  }
}

/// Waits go last and few at a time, so that each has seen as many as possible of the signals that could end it.
/// Returns how many of the grants, from the front, make up the round.
std::size_t Observer::hold_back_readers(std::span<TurnBoard::Grant> grants) {
  constexpr int kMostRoundsHeld = 32;  // a writer may be in a loop that only a reader ends
  constexpr std::size_t kFewReaders = 8;
  const std::size_t readers =
      std::ranges::stable_partition(grants, std::logical_not(), &TurnBoard::Grant::only_reads).size();
  const std::size_t writers = grants.size() - readers;
  const bool holds = readers > 0 && writers > 0 && ++rounds_without_readers_ <= kMostRoundsHeld;
  if (holds) return writers;
  rounds_without_readers_ = 0;
  return writers + (readers <= kFewReaders ? std::min<std::size_t>(readers, 1) : readers / 2);
}

bool Observer::open_round() {
  TurnBoard& turns = channel_->turns;
  std::size_t count = 0;
  for (int slot = 0; slot < job_->slots_used; ++slot) {
    if (job_->members[slot].presence != fabric::Presence::Live) continue;
    const TurnBoard::Requests& requests = turns.requests[slot];
    for (const TurnBoard::Request& request : std::span(requests.actors.data(), requests.count)) {
      turns.grants[count++] = {request.actor, slot, request.only_reads};
    }
  }
  if (count == 0) return false;

  const std::uint64_t salt = mix(mix(seed_ + 1) + turns.granted);
  std::ranges::sort(std::span(turns.grants.data(), count), {}, [salt](const TurnBoard::Grant& grant) {
    return mix(salt ^ std::bit_cast<std::uint64_t>(grant.actor));
  });
  if (job_->is_checked) count = hold_back_readers({turns.grants.data(), count});
  const int first = turns.grants[0].slot;
  turns.round_start = turns.granted.load();
  turns.granted += count;
  ++job_->epoch;  // after the round is open, so that nobody is idle in the new epoch before it has ended
  job_.wake(first);
  return true;
}

}  // namespace tilepod::events
