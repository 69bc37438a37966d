#include "machine/cross_core_flags.hpp"

#include <algorithm>

#include "events/mix.hpp"

namespace tilepod::machine {

CrossCoreFlags::Arrival CrossCoreFlags::signal(Place sender, const FlagGroup& group, int id, const void* site) {
  const std::lock_guard guard(mutex_);
  const std::uint64_t number = sent_[{sender, group.name, id}]++;
  Arrival arrival{events::key_of(group.name, id, number)};
  if (++open_rounds_[{group.name, id, number}] < group.senders) return arrival;
  open_rounds_.erase({group.name, id, number});
  arrival.has_released = true;
  for (const Place receiver : group.receivers()) {
    std::deque<Count>& counts = counts_[{id, receiver}];
    counts.push_back({arrival.round, site});
    arrival.overflows = arrival.overflows || counts.size() > kMaxCount;
  }
  return arrival;
}

bool CrossCoreFlags::inherit(Place receiver, int id, int count) {
  const std::lock_guard guard(mutex_);
  std::deque<Count>& counts = counts_[{id, receiver}];
  counts.insert(counts.begin(), count, Count{});
  return counts.size() > kMaxCount;
}

bool CrossCoreFlags::is_raised(Place receiver, int id, bool takes_left) {
  const std::lock_guard guard(mutex_);
  const std::deque<Count>& counts = counts_[{id, receiver}];
  return !counts.empty() && (takes_left || counts.back().site != nullptr);
}

CrossCoreFlags::Count CrossCoreFlags::take(Place receiver, int id, bool takes_left) {
  const std::lock_guard guard(mutex_);
  std::deque<Count>& counts = counts_[{id, receiver}];
  if (takes_left || counts.front().site != nullptr) {
    const Count count = counts.front();
    counts.pop_front();
    return count;
  }
  const auto own = std::ranges::find_if(counts, &Count::site);
  const Count count{own->round, own->site, true};
  counts.erase(own);
  return count;
}

std::vector<CrossCoreFlags::Raised> CrossCoreFlags::raised(int first, int last) {
  const std::lock_guard guard(mutex_);
  std::vector<Raised> all;
  for (auto flag = counts_.lower_bound({first, 0}); flag != counts_.end() && flag->first.first <= last; ++flag) {
    const auto& [name, counts] = *flag;
    if (!counts.empty()) all.push_back({name.second, name.first, static_cast<int>(counts.size()), counts.back().site});
  }
  return all;
}

CrossCoreFlags::Place CrossCoreFlags::furthest_behind(const FlagGroup& group, int id) {
  const std::lock_guard guard(mutex_);
  return std::ranges::min(group.receivers(), {}, [&](Place sender) { return sent_[{sender, group.name, id}]; });
}

std::int64_t CrossCoreFlags::arrivals(std::int64_t group, int id) {
  const std::lock_guard guard(mutex_);
  const auto oldest = open_rounds_.lower_bound({group, id, 0});
  const bool is_open =
      oldest != open_rounds_.end() && std::get<0>(oldest->first) == group && std::get<1>(oldest->first) == id;
  return is_open ? oldest->second : 0;
}

}  // namespace tilepod::machine
