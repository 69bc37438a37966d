#include "check/timeline.hpp"

#include <algorithm>

namespace tilepod::check {

SlotPool::Lease SlotPool::take(int device, const Past* known) {
  std::deque<Lease>& idle = idle_[device];
  auto found = std::ranges::find_if(idle, [known](const Lease& lease) {
    return known != nullptr && known->knows({lease.slot, kScalar, lease.start});
  });
  if (found == idle.end() && idle.size() >= kMaxIdleSlots) found = idle.begin();
  if (found == idle.end()) return {next_++, 0};
  const Lease lease = *found;
  idle.erase(found);
  return lease;
}

void SlotPool::give_back(int device, Lease lease) {
  constexpr Time kHalfOfTime = Time{1} << 31;
  if (lease.start < kHalfOfTime) idle_[device].push_back(lease);
}

Timeline::Timeline(SlotPool::Lease lease, std::shared_ptr<const Identity> who, const Past* start)
    : who_(std::move(who)), slot_(lease.slot), now_(lease.start + 1) {
  lanes_[kScalar].fill(lease.start);
  const auto clock = std::make_shared<Clock>();
  if (start != nullptr) start->add_to(*clock);
  others_ = clock;
}

/// Time moves in steps of two, which leaves the times in between to plain accesses.
Time Timeline::tick() {
  if (now_ >= UINT32_MAX - 2) return now_;  // from here on everything counts as ordered
  now_ += 2;
  return now_ - 1;
}

void Timeline::begin_call(const events::Call& call) {
  call_ = call;
  call_number_ = tick();
  steps_before_call_ = latest_steps_;
}

const std::shared_ptr<const Clock>& Timeline::others_on(Lane lane) const {
  if (pipe_news_.empty()) [[likely]]
    return others_;
  const auto has_reached = [&](const PipeNews& news) {
    return news.lane == lane || std::max(lanes_[lane][news.lane], lanes_[kScalar][news.lane]) >= news.time;
  };
  std::uint64_t reached = 0;
  for (const PipeNews& news : pipe_news_) reached += has_reached(news) ? news.time : 0;
  Merged& merged = merged_[lane];
  if (merged.base == others_ && merged.news == reached) return merged.clock;
  const auto clock = std::make_shared<Clock>(*others_);
  for (const PipeNews& news : pipe_news_) {
    if (has_reached(news)) clock->join(news.clock);
  }
  merged = {others_, reached, clock};
  return merged.clock;
}

void Timeline::acquire_on(Lane lane, const Clock& clock) {
  // No queue on the chip is deep enough for the scalar unit to be more waits ahead.
  constexpr std::size_t kMostPipeNews = 16;
  if (lane == kScalar) return static_cast<void>(acquire(clock));
  if (pipe_news_.size() == kMostPipeNews) {
    const Clock oldest = std::move(pipe_news_.front().clock);
    pipe_news_.erase(pipe_news_.begin());
    acquire(oldest);
  }
  merged_.resize(kLanes);
  pipe_news_.push_back({lane, tick(), clock});
  raise(lanes_[lane], clock[slot_]);
}

Past Timeline::past_of(Lane lane) const {
  Past past{others_on(lane), slot_, lanes_[kScalar]};
  raise(past.own, lanes_[lane]);
  past.own[kScalar] = now_;
  if (lane == kScalar || lane == kScalarToUb) past.own[kScalarToUb] = now_;
  return past;
}

ActionPtr Timeline::act(Lane lane) {
  Past past = past_of(lane);
  const Time time = latest_steps_[lane] = past.own[kScalar] = tick();
  const bool may_overtake = past.own[lane] < steps_before_call_[lane];
  return std::make_shared<Action>(
      Action{{{slot_, lane, time}, std::move(past)}, who_, call_, call_number_, idle_wait_, may_overtake});
}

ActionPtr Timeline::act_at(const events::Call& place, Lane lane) const {
  return std::make_shared<Action>(Action{{{slot_, lane, now_}, past_of(lane)}, who_, place, 0, idle_wait_});
}

Release Timeline::release(Lane lane) {
  Past past = past_of(lane);
  past.own[lane] = past.own[kScalar] = tick();
  return {{slot_, lane, past.own[lane]}, std::move(past)};
}

bool Timeline::acquire(const Release& release) {
  if (knows(release.stamp)) return false;
  auto clock = std::make_shared<Clock>(*others_);
  release.past.add_to(*clock);
  Time& released = clock->row(release.stamp.slot)[release.stamp.lane];
  released = std::max(released, release.stamp.time);
  learn(std::move(clock));
  return true;
}

bool Timeline::acquire(const Clock& other) {
  bool is_news = false;
  for (Slot slot = 0; slot < other.size() && !is_news; ++slot) {
    for (int lane = 0; lane < kScalarToUb; ++lane) is_news = is_news || !knows({slot, Lane(lane), other[slot][lane]});
  }
  if (!is_news) return false;
  auto clock = std::make_shared<Clock>(*others_);
  clock->join(other);
  learn(std::move(clock));
  return true;
}

void Timeline::learn(std::shared_ptr<const Clock> others) {
  tick();
  others_ = std::move(others);
  // News of its own pipes may come back through another core.
  const Time published = lanes_[kScalar][kScalarToUb];
  raise(lanes_[kScalar], (*others_)[slot_]);
  lanes_[kScalar][kScalarToUb] = published;
}

LaneTimes Timeline::finished_on(Lane source) {
  LaneTimes finished = lanes_[source];
  finished[source == kScalar ? kScalarToUb : source] = tick();
  return finished;
}

void Timeline::drain_all() { lanes_[kScalar].fill(tick()); }

void Timeline::publish_ub_writes() { lanes_[kScalar][kScalarToUb] = tick(); }

}  // namespace tilepod::check
