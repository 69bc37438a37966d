#include "check/signal_word.hpp"

#include <algorithm>

namespace tilepod::check {
namespace {

using isa::Comparison;

/// Older history is merged, which makes a wait that lags so far behind learn too much.
constexpr std::size_t kMaxEras = 64;
constexpr std::size_t kMaxAdds = 512;

/// How much must be added to `value` for the comparison to hold, if adding can make it hold.
std::optional<std::int64_t> needed_for(std::int64_t value, Comparison comparison, std::int64_t operand) {
  switch (comparison) {
    case Comparison::Eq:
      return value <= operand ? std::optional(operand - value) : std::nullopt;
    case Comparison::Ne:
      return value == operand ? 1 : 0;
    case Comparison::Gt:
      return std::max<std::int64_t>(operand + 1 - value, 0);
    case Comparison::Ge:
      return std::max<std::int64_t>(operand - value, 0);
    case Comparison::Lt:
      return value < operand ? std::optional(0) : std::nullopt;
    case Comparison::Le:
      return value <= operand ? std::optional(0) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

void SignalWord::Era::absorb_oldest(std::size_t count) {
  for (; count > 0; --count, adds.pop_front(), ++absorbed) {
    value += adds.front().amount;
    adds.front().action->past.add_to(earlier_adds);
  }
}

template <typename Knows>
std::size_t SignalWord::Era::known_run(Knows knows) const {
  const auto latest = std::find_if(adds.rbegin(), adds.rend(), [&](const Add& add) { return knows(add.stamp); });
  std::size_t run = latest == adds.rend() ? 0 : std::max(latest->follows, absorbed) - absorbed;
  while (run < adds.size() && knows(adds[run].stamp)) ++run;
  return run;
}

void SignalWord::note_write(std::int32_t value, std::vector<ActionPtr> writes, std::vector<Stamp> fresh) {
  if (eras_.size() == kMaxEras) eras_.pop_front(), began_unwritten = false;
  fresh.insert(fresh.end(), unseen_.begin(), unseen_.end());
  unseen_.clear();
  eras_.push_back({value, std::move(writes), std::move(fresh), {}, {}});
}

void SignalWord::note_unseen_write(Stamp write) {
  if (unseen_.size() == kMaxAdds) unseen_.pop_front();
  unseen_.push_back(write);
}

void SignalWord::note_add(std::int32_t amount, std::int32_t value_after, ActionPtr add) {
  Era& era = eras_.back();
  if (amount >= 0 && value() + amount == value_after) {
    const std::size_t follows = era.absorbed + era.known_run([&add](Stamp stamp) { return add->past.knows(stamp); });
    era.adds.push_back({add->stamp, std::move(add), amount, value_after, follows});
    if (era.adds.size() > kMaxAdds) era.absorb_oldest(kMaxAdds / 2);
    return;
  }
  // Which of the earlier adds it took back cannot be told, so a later wait may rely on all.
  Era merged = era;
  merged.absorb_oldest(merged.adds.size());
  for (const ActionPtr& write : merged.writes) write->past.add_to(merged.earlier_adds);
  note_write(value_after, {std::move(add)});
  eras_.back().earlier_adds = std::move(merged.earlier_adds);
}

SignalWord::Outcome SignalWord::wait(Timeline& waiter, Comparison comparison, std::int32_t operand) const {
  const auto is_known = [&waiter](const ActionPtr& action) { return waiter.knows(action->stamp); };
  // The waiter cannot see a value from before the last write that it knows of, such as the clearing before a store.
  const auto hides_earlier = [&](const Era& era) {
    return std::ranges::all_of(era.writes, is_known) ||
           std::ranges::any_of(era.fresh, [&waiter](Stamp stamp) { return waiter.knows(stamp); });
  };
  auto era = std::prev(eras_.end());
  while (era != eras_.begin() && !hides_earlier(*era)) --era;
  std::int64_t needed = 0;
  std::size_t known_run = 0;
  for (const Timeline::Knowledge knowledge = waiter.knowledge();; ++era) {
    known_run = era->known_run([&knowledge](Stamp stamp) { return knowledge.covers(stamp); });
    std::int64_t known = era->value_after(known_run);
    std::int64_t unknown = 0;
    for (auto add = era->adds.begin() + static_cast<std::ptrdiff_t>(known_run); add != era->adds.end(); ++add)
      (knowledge.covers(add->stamp) ? known : unknown) += add->amount;
    needed = needed_for(known, comparison, operand).value_or(INT64_MAX);
    if (needed <= unknown) break;
    if (std::next(era) != eras_.end()) continue;
    needed = unknown;
    break;
  }

  bool has_learnt = waiter.acquire(era->earlier_adds);
  for (const ActionPtr& write : era->writes) has_learnt |= waiter.acquire(*write);
  if (needed > 0) has_learnt |= learn_from_adds(waiter, *era, known_run, needed);
  if (has_learnt) return Outcome::Learnt;
  const auto is_by_other_core = [&](const ActionPtr& action) {
    return action->who->is_core() && action->who != waiter.who() && is_known(action);
  };
  const bool was_signalled = std::ranges::any_of(era->writes, is_by_other_core) ||
                             std::ranges::any_of(era->adds, is_by_other_core, &Add::action);
  return was_signalled ? Outcome::Leftover : Outcome::Initial;
}

/// For each lane of each slot, the adds that know least of it might be the ones that make up `needed`. The wait is sure
/// only of what the last of those knows.
bool SignalWord::learn_from_adds(Timeline& waiter, const Era& era, std::size_t known_run, std::int64_t needed) {
  std::vector<const Add*> candidates;
  std::int64_t total = 0;
  std::int64_t smallest = INT64_MAX;
  Slot slots = 0;
  const Timeline::Knowledge knowledge = waiter.knowledge();
  for (std::size_t index = known_run; index < era.adds.size(); ++index) {
    const Add& add = era.adds[index];
    if (knowledge.covers(add.stamp) || add.amount == 0) continue;
    candidates.push_back(&add);
    total += add.amount;
    smallest = std::min(smallest, add.amount);
    slots = std::max({slots, add.action->past.others->size(), add.action->stamp.slot + 1});
  }
  Clock certain;
  if (total - smallest < needed) {
    for (const Add* add : candidates) add->action->past.add_to(certain);
    return waiter.acquire(certain);
  }
  std::vector<std::pair<Time, std::int64_t>> times(candidates.size());
  for (Slot slot = 0; slot < slots; ++slot) {
    for (int lane = 0; lane < kScalarToUb; ++lane) {
      Time latest = 0;
      for (std::size_t index = 0; index < candidates.size(); ++index) {
        const Past& past = candidates[index]->action->past;
        times[index] = {(past.slot == slot ? past.own : (*past.others)[slot])[lane], candidates[index]->amount};
        latest = std::max(latest, times[index].first);
      }
      if (waiter.knows({slot, Lane(lane), latest})) continue;
      std::ranges::sort(times);
      auto last = times.begin();
      for (std::int64_t sum = last->second; sum < needed;) sum += (++last)->second;
      certain.row(slot)[lane] = last->first;
    }
  }
  waiter.acquire(certain);
  return true;
}

bool SignalWord::may_be_unwritten_for(const Timeline& waiter) const {
  const auto is_known = [&waiter](const ActionPtr& write) { return waiter.knows(write->stamp); };
  return began_unwritten &&
         std::ranges::none_of(eras_, [&](const Era& era) { return std::ranges::any_of(era.writes, is_known); });
}

std::int64_t SignalWord::value() const { return eras_.back().value_after(eras_.back().adds.size()); }

std::vector<ActionPtr> SignalWord::senders() const {
  std::vector<ActionPtr> actions = eras_.back().writes;
  for (const Add& add : eras_.back().adds) actions.push_back(add.action);
  std::erase_if(actions, [](const ActionPtr& action) { return !action->who->is_core(); });
  return actions;
}

}  // namespace tilepod::check
