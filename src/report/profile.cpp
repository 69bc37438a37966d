// The sums of a profile.
#include "report/profile.hpp"

#include <fmt/core.h>

#include "report/counted.hpp"

namespace tilepod::report {

std::string time_text(double nanoseconds) {
  return fmt::format("{:.{}f} us", nanoseconds / 1000, std::abs(nanoseconds) < 1e4 ? 2 : 1);
}

std::vector<Profile::Group> Profile::groups() const {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> numbers;
  std::map<std::pair<std::size_t, int>, const KernelRun*> last_on_rank;
  for (const KernelRun& run : kernels) {
    const auto [entry, is_new] = numbers.try_emplace(run.name, groups.size());
    if (is_new) groups.emplace_back();
    ++groups[entry->second].launches;
    groups[entry->second].total += run.time;
    last_on_rank[{entry->second, run.rank}] = &run;
  }
  for (const auto& [key, run] : last_on_rank) {
    Group& group = groups[key.first];
    if (group.ranks++ == 0) group.slowest = group.longest = group.most_bounded = run;
    if (is_slower(run->work, run->time, group.slowest->work, group.slowest->time)) group.slowest = run;
    if (run->time > group.longest->time) group.longest = run;
    if (run->lower_bound > group.most_bounded->lower_bound) group.most_bounded = run;
    group.mean_work += (run->work - group.mean_work) / group.ranks;
  }
  for (Group& group : groups) group.total /= group.ranks;
  return groups;
}

Profile::Ranks Profile::ranks() const {
  Ranks ranks{{}, 0, 1};
  double sum = 0;
  for (const KernelRun& run : kernels) ranks.work[run.rank] += run.work, sum += run.work;
  if (sum == 0) return ranks;
  const auto [slowest, most] = *std::ranges::max_element(ranks.work, {}, [](const auto& rank) { return rank.second; });
  ranks.slowest = slowest;
  ranks.imbalance = most * static_cast<double>(ranks.work.size()) / sum;
  return ranks;
}

double Profile::time_in_kernels() const {
  double sum = 0;
  double reached = 0;
  for (const KernelRun& run : kernels) {
    sum += std::max(run.start + run.time - std::max(run.start, reached), 0.0);
    reached = std::max(reached, run.start + run.time);
  }
  return sum;
}

std::string Profile::caveat() const {
  return fmt::format("{}: {}{}", name_of(status), explanation_of(status),
                     kernels.empty() ? "" : ", so the figures cover only the kernels that had ended");
}

std::string Profile::accuracy_text(const std::string& kind) const {
  const auto found = accuracy.find(kind);
  if (found == accuracy.end()) return fmt::format("unknown for {} kernels on this chip", kind);
  const Accuracy& known = found->second;
  return fmt::format("{:.0f}% in the median and {:.0f}% at the 90th percentile, on {} of {} left out of the fit",
                     100 * known.median, 100 * known.ninetieth_percentile, counted(known.rows, "time"),
                     counted(known.kernels, (kind + " kernel").c_str()));
}

}  // namespace tilepod::report
