#include "events/observer.hpp"

#include "events/rounds.hpp"

namespace tilepod::events {

Observer::Observer(fabric::Job& job, Listener& listener, std::uint64_t seed, Pacer* pacer)
    : job_(job), listener_(listener), pacer_(pacer) {
  channel_->turns.seed = seed;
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

void Observer::finish() {
  channel_->sites.hold_new_binaries();
  channel_->ring.drain(*this, true);
}

void Observer::serve() {
  const std::uint64_t quiet_at = job_->quiet_at;
  channel_->sites.hold_new_binaries();
  channel_->ring.drain(*this, false);
  TurnBoard& turns = channel_->turns;
  if (const auto turn = turns.open_turn()) {
    if (job_->members[turn->grant.slot].presence == fabric::Presence::Live) return;
    turns.pass(turn->number, job_);
    job_.wake_all();
  } else if (pacer_ != nullptr && quiet_at != served_epoch_ && quiet_at == job_->epoch) {
    served_epoch_ = quiet_at;
    if (open_round(turns, job_, quiet_at, pacer_)) return;
    if (quiet_at == all_looked_at_) return void(job_.release_pollers());
    // Not all have looked in this epoch, and none may be taken for stuck on trust.
    all_looked_at_ = job_.note_silent_change();
    job_.wake_all();
  }
}

}  // namespace tilepod::events
