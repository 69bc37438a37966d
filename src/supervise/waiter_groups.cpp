#include "supervise/waiter_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "events/fault.hpp"
#include "report/ranges.hpp"

namespace tilepod::supervise {
namespace {

/// Up to this many that wait alike get a line each.
constexpr std::size_t kFewWaiters = 4;
constexpr std::string_view kBlock = "block ";

std::string without_numbers(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return text;
}

bool is_cause(const Waiter& waiter) {
  const auto says = [&waiter](std::string_view words) { return waiter.activity.find(words) != std::string::npos; };
  return waiter.name.empty() || says(events::kWaitsForCore) || says(events::kPipeIsHeldUp) ||
         says(events::kHoldsTheCore);
}

std::string line_of(const Waiter& waiter) {
  if (waiter.name.empty()) return fmt::format("  rank {} {}\n", waiter.rank, waiter.activity);
  return fmt::format("  rank {}, {}{}{}: {}\n", waiter.rank, waiter.name, waiter.place.empty() ? "" : ", ",
                     waiter.place, waiter.activity);
}

std::string line_of_others(const std::vector<const Waiter*>& group) {
  std::set<int> ranks;
  std::set<int> blocks;
  for (const Waiter* waiter : group) {
    ranks.insert(waiter->rank);
    if (waiter->name.starts_with(kBlock)) blocks.insert(std::stoi(waiter->name.substr(kBlock.size())));
  }
  return fmt::format("    and {} more alike: rank{} {}{}{}\n", group.size() - 1, ranks.size() > 1 ? "s" : "",
                     report::ranges_of(ranks), blocks.empty() ? "" : "; blocks ", report::ranges_of(blocks));
}

}  // namespace

std::string text_of(std::vector<Waiter> waiters) {
  std::ranges::stable_sort(waiters, {}, [](const Waiter& waiter) { return std::pair(!is_cause(waiter), waiter.rank); });
  const auto kind_of = [](const Waiter& waiter) {
    return std::tuple(without_numbers(waiter.name), waiter.place, without_numbers(waiter.activity));
  };
  std::map<decltype(kind_of(waiters.front())), std::vector<const Waiter*>> groups;
  for (const Waiter& waiter : waiters) groups[kind_of(waiter)].push_back(&waiter);
  std::string text;
  std::set<std::pair<int, std::string>> launches;
  for (const Waiter& waiter : waiters) {
    const std::vector<const Waiter*>& group = groups[kind_of(waiter)];
    const bool is_grouped = group.size() > kFewWaiters;
    if (is_grouped && group.front() != &waiter) continue;
    text += line_of(waiter) + (is_grouped ? line_of_others(group) : "");
    if (!waiter.launch.empty() && launches.emplace(waiter.rank, waiter.launch).second)
      text += fmt::format("    launched from {}\n", waiter.launch);
  }
  return text;
}

}  // namespace tilepod::supervise
