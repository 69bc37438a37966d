#include "device/actor.hpp"

#include "device/scheduler.hpp"

namespace tilepod::device {

Actor::Actor(Scheduler& scheduler, events::ActorId id)
    : scheduler_(scheduler), id_(id), is_observed_(scheduler.channel() != nullptr) {}

void Actor::log(const events::Event& event) {
  log_.push_back(event);
  if (log_.size() == events::EventRing::kMaxBatch) flush_events();
}

void Actor::flush_events() {
  if (log_.empty()) return;
  scheduler_.channel()->ring.write(id_, log_, scheduler_.job()->launcher_bell);
  log_.clear();
}

void Actor::await(const Wait& wait) {
  if (!is_observed_) {
    if (!wait.is_over()) park(wait, false);
    return;
  }
  if (has_turn_) pass_turn();
  park(wait, true);
  has_turn_ = true;
  log(events::Turn{scheduler_.channel()->turns.current});
}

void Actor::park(const Wait& wait, bool wants_turn) {
  flush_events();
  wait_ = &wait;
  wants_turn_ = wants_turn;
  poll_round_ = scheduler_.job()->poll_round;
  suspend();
}

void Actor::pass_turn() {
  flush_events();
  has_turn_ = false;
  scheduler_.pass_turn();
}

void Actor::let_round_end() {
  if (!is_observed_) return;
  // No further round can open while this actor runs.
  const events::TurnBoard& turns = scheduler_.channel()->turns;
  if (turns.is_round_open()) park({[&turns] { return !turns.is_round_open(); }}, false);
}

}  // namespace tilepod::device
