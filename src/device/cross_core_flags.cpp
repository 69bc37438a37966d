#include "device/cross_core_flags.hpp"

#include "events/mix.hpp"

namespace tilepod::device {

CrossCoreFlags::Arrival CrossCoreFlags::signal(Place sender, const Circle& circle, int id) {
  const std::lock_guard guard(mutex_);
  const std::uint64_t number = sent_[{sender, circle.name, id}]++;
  Arrival arrival{events::key_of(circle.name, id, number), false};
  if (++open_rounds_[{circle.name, id, number}] < circle.senders) return arrival;
  open_rounds_.erase({circle.name, id, number});
  arrival.has_released = true;
  for (const Place receiver : circle.receivers()) raised_[{receiver, id}].push_back(arrival.round);
  return arrival;
}

bool CrossCoreFlags::is_raised(Place receiver, int id) {
  const std::lock_guard guard(mutex_);
  return !raised_[{receiver, id}].empty();
}

std::uint64_t CrossCoreFlags::take(Place receiver, int id) {
  const std::lock_guard guard(mutex_);
  std::deque<std::uint64_t>& rounds = raised_[{receiver, id}];
  const std::uint64_t round = rounds.front();
  rounds.pop_front();
  return round;
}

std::int64_t CrossCoreFlags::arrivals(std::int64_t circle, int id) {
  const std::lock_guard guard(mutex_);
  const auto oldest = open_rounds_.lower_bound({circle, id, 0});
  const bool is_open =
      oldest != open_rounds_.end() && std::get<0>(oldest->first) == circle && std::get<1>(oldest->first) == id;
  return is_open ? oldest->second : 0;
}

}  // namespace tilepod::device
