#include "events/observer.hpp"

#include <algorithm>
#include <bit>

#include "events/mix.hpp"

namespace tilepod::events {
namespace {

/// Those that go first may be in a loop that only the others end.
constexpr int kMostRoundsHeld = 32;

/// Under --reorder an actor goes on only while none that is quicker can. Any eight seeds in a row make the slow ones
/// every other rank and then the rest, one kind of core or every other core and then the rest, and some by chance.
int slowness_of(ActorId actor, std::uint64_t seed) {
  const bool is_core = actor.kind == ActorKind::Cube || actor.kind == ActorKind::Vector;
  const std::uint64_t side = seed / 4;
  if (seed % 4 == 0) return static_cast<int>((actor.rank + actor.device + side) % 2 * 2) + (is_core ? 1 : 0);
  if (!is_core) return 0;
  if (seed % 4 == 1)
    return 1 + static_cast<int>((actor.kind == ActorKind::Cube ? side : side + 1) % 2 * 2 + (actor.index + side) % 2);
  return 1 + static_cast<int>(key_of(seed, std::bit_cast<std::uint64_t>(actor)) % 3);
}

}  // namespace

Observer::Observer(fabric::Job& job, Listener& listener, std::uint64_t seed, Pacer* pacer)
    : job_(job), listener_(listener), seed_(seed), pacer_(pacer) {
  job->is_timed = pacer != nullptr;
  job->is_observed = true;
  job->observation = channel_.file().name();
}

void Observer::receive(ActorId actor, std::span<const Event> batch) {
  listener_.receive(actor, batch);
  if (const auto* read = std::get_if<ClockRead>(&batch.back()); read != nullptr && read->slot >= 0) {
    channel_->answers[read->slot].nanoseconds = pacer_->clock_of(actor);
    channel_->answers[read->slot].is_given.ring();
  } else if (const auto* request = std::get_if<FindingsRequest>(&batch.back())) {
    channel_->answers[request->slot].findings.assign(listener_.take_new_errors());
    channel_->answers[request->slot].is_given.ring();
  }
}

void Observer::serve() {
  const std::uint64_t quiet_at = job_->quiet_at;
  channel_->sites.hold_new_binaries();
  channel_->ring.drain(*this);
  TurnBoard& turns = channel_->turns;
  if (const std::uint64_t turn = turns.current; turn < turns.granted) {
    if (job_->members[turns.grant(turn).slot].presence == fabric::Presence::Live) return;
    turns.pass(turn, job_);
    job_.wake_all();
  } else if (quiet_at != served_epoch_ && quiet_at == job_->epoch) {
    served_epoch_ = quiet_at;
    if (open_round()) return;
    if (pacer_ == nullptr || quiet_at == all_looked_at_) return void(job_.release_pollers());
    // Not all have looked in this epoch, and none may be taken for stuck on trust.
    all_looked_at_ = job_.note_silent_change();
    job_.wake_all();
  }
}

/// Returns how many of the grants, from the front, make up the round.
std::size_t Observer::hold_back(std::span<TurnBoard::Grant> grants) {
  constexpr std::size_t kFewWaits = 8;
  std::ranges::stable_sort(grants, {}, &TurnBoard::Grant::precedence);
  const Precedence first = grants.front().precedence;
  const std::size_t alike = std::ranges::count(grants, first, &TurnBoard::Grant::precedence);
  if (alike < grants.size() && ++rounds_held_ <= kMostRoundsHeld) return alike;
  rounds_held_ = 0;
  if (first < Precedence::WriteByPipe) return grants.size();
  // Those that go first may then poll for the others' flags, or send signals that the others see.
  return alike <= kFewWaits ? 1 : alike / 2;
}

std::size_t Observer::hold_back_slow_actors(std::span<TurnBoard::Grant> grants) {
  const auto slowness = [this](TurnBoard::Grant grant) {
    grant.actor.rank = job_->members[grant.slot].rank_in_turns;
    return slowness_of(grant.actor, seed_);
  };
  std::ranges::stable_sort(grants, {}, slowness);
  const std::size_t quickest = std::ranges::count(grants, slowness(grants.front()), slowness);
  if (quickest < grants.size() && ++rounds_held_ <= kMostRoundsHeld) return quickest;
  rounds_held_ = 0;
  return grants.size();
}

std::size_t Observer::order_by_seed(std::span<TurnBoard::Grant> grants) {
  const std::uint64_t salt = mix(mix(seed_ + 1) + channel_->turns.granted);
  std::ranges::sort(grants, {}, [&](TurnBoard::Grant grant) {
    grant.actor.rank = job_->members[grant.slot].rank_in_turns;
    return mix(salt ^ std::bit_cast<std::uint64_t>(grant.actor));
  });
  if (job_->is_reordered) return hold_back_slow_actors(grants);
  return job_->is_checked ? hold_back(grants) : grants.size();
}

bool Observer::open_round() {
  TurnBoard& turns = channel_->turns;
  std::size_t count = 0;
  for (int slot = 0; slot < job_->slots_used; ++slot) {
    if (job_->members[slot].presence != fabric::Presence::Live) continue;
    const TurnBoard::Requests& requests = turns.requests[slot];
    for (const TurnBoard::Request& request : std::span(requests.actors.data(), requests.count)) {
      turns.grants[count++] = {request.actor, slot, request.precedence};
    }
  }
  if (count == 0) return false;

  const std::span requests(turns.grants.data(), count);
  count = pacer_ != nullptr ? pacer_->choose(requests) : order_by_seed(requests);
  const int first = turns.grants[0].slot;
  turns.round_start = turns.granted.load();
  turns.granted += count;
  ++job_->epoch;  // after the round is open, so that nobody is idle in the new epoch before it has ended
  job_.wake(first);
  return true;
}

}  // namespace tilepod::events
