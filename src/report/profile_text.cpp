// A profile for the terminal.
#include <fmt/format.h>

#include <span>

#include "report/counted.hpp"
#include "report/profile.hpp"

namespace tilepod::report {
namespace {

constexpr std::size_t kMostKernelsShown = 12;
constexpr std::size_t kMostSurplusShown = 8;
constexpr std::size_t kMostPathLinesShown = 3;
/// Ranks that differ by less are even.
constexpr double kLeastImbalance = 1.02;

std::string labelled(std::string_view label, const std::string& text) {
  return fmt::format("  {:<15}{}\n", label, text);
}

std::string text_of_ranks(const Profile::Group& group) {
  const KernelRun& run = *group.slowest;
  const double imbalance = run.work / group.mean_work;
  std::string text = imbalance < kLeastImbalance
                         ? fmt::format("even, each works for {}", time_text(group.mean_work))
                         : fmt::format("rank {} is the slowest: it works for {}, {:.2f}x the mean", run.rank,
                                       time_text(run.work), imbalance);
  if (group.longest->time > kLeastImbalance * run.time)
    text += fmt::format("; rank {} takes {} with its waits", group.longest->rank, time_text(group.longest->time));
  return labelled("ranks", text);
}

std::string text_of_bound(const Profile::Group& group) {
  const bool is_others = group.most_bounded->lower_bound > kLeastImbalance * group.slowest->lower_bound;
  const KernelRun& run = is_others ? *group.most_bounded : *group.slowest;
  const std::string launch =
      run.bounded_by == "the launch" ? "" : fmt::format(", after {} to launch", time_text(run.launch));
  return labelled("lower bound", fmt::format("{}, from {}{}{}", time_text(run.lower_bound), run.bounded_by,
                                             is_others ? fmt::format(" on rank {}", run.rank) : "", launch));
}

std::string text_of_use(const Profile& profile, const KernelRun& run) {
  std::vector<std::string> pipes;
  for (const auto& [pipe, share] : run.busy) {
    if (share >= 0.005) pipes.push_back(fmt::format("{} {:.0f}%", pipe, 100 * share));
  }
  std::vector<std::string> buffers;
  for (std::size_t index = 0; index < kBufferNames.size(); ++index) {
    if (run.buffer_bytes[index] == 0) continue;
    buffers.push_back(fmt::format("{} {:.3g} of {} KiB", kBufferNames[index], run.buffer_bytes[index] / 1024.0,
                                  profile.buffer_sizes[index] >> 10));
  }
  return labelled("busy", pipes.empty() ? "under 1% on every pipe" : fmt::format("{}", fmt::join(pipes, "  "))) +
         (buffers.empty() ? "" : labelled("buffers", fmt::format("{}", fmt::join(buffers, ", "))));
}

std::string text_of_group(const Profile& profile, const Profile::Group& group) {
  const KernelRun& run = *group.slowest;
  std::string text =
      fmt::format("\n{}: {}  ({}, {} launch{} on {})\n", run.name, time_text(run.time), counted(run.blocks, "block"),
                  group.launches, group.launches == 1 ? "" : "es", counted(group.ranks, "rank"));
  if (group.ranks > 1) text += text_of_ranks(group);
  text += text_of_bound(group) + text_of_use(profile, run);
  text += labelled("blocks", fmt::format("balance {:.0f}%, waiting {}", 100 * run.balance, time_text(run.waiting)));
  if (run.link_share > 0) {
    text += labelled("busiest link", fmt::format("{:.1f} GB/s, {:.0f}% of its peak ({})", run.link_bandwidth,
                                                 100 * run.link_share, run.link));
  }
  for (std::size_t line = 0; line < std::min(run.critical_path.size(), kMostPathLinesShown); ++line) {
    const auto [site, time] = run.critical_path[line];
    const Place& place = profile.sites[site];
    text += labelled(line == 0 ? "critical path" : "",
                     fmt::format("{:>3.0f}%  {}  {}{}", 100 * time / run.time, place.source.text(), place.instruction,
                                 place.inside.line > 0 ? " in " + place.inside.text() : ""));
  }
  return text;
}

std::string text_of_pod(const Profile& profile) {
  const Profile::Ranks ranks = profile.ranks();
  std::string text = fmt::format("tilepod profile: times predicted for the {}", profile.chip);
  if (!profile.tiers.empty()) {
    text += fmt::format(", {} joined by {} (system {})", counted(ranks.work.size(), "rank"),
                        fmt::join(profile.tiers, " and "), profile.system);
  }
  text += fmt::format("\n{} from the first launch to the last end, with kernels running for {}\n",
                      time_text(profile.total), time_text(profile.time_in_kernels()));
  if (ranks.work.size() < 2) return text;
  return text + fmt::format("rank {} is the slowest: its kernels work for {} in all, {:.2f}x the mean rank's\n",
                            ranks.slowest, time_text(ranks.work.at(ranks.slowest)), ranks.imbalance);
}

/// Those that take the most time, still in their order.
std::vector<Profile::Group> longest_of(std::vector<Profile::Group> groups) {
  while (groups.size() > kMostKernelsShown) groups.erase(std::ranges::min_element(groups, {}, &Profile::Group::total));
  return groups;
}

std::string text_of_accuracy(const Profile& profile, const std::vector<Profile::Group>& groups) {
  std::map<std::string, std::vector<std::string>> names;
  for (const Profile::Group& group : groups) names[group.slowest->kind].push_back(group.slowest->name);
  std::string text;
  for (const auto& [kind, kernels] : names) {
    text +=
        fmt::format("note: the model's error for {} is {}\n", fmt::join(kernels, ", "), profile.accuracy_text(kind));
  }
  return text;
}

}  // namespace

std::string Profile::text() const {
  std::string ending;
  for (const std::string& note : notes) ending += fmt::format("note: {}\n", note);
  if (status != Status::Clean) ending += fmt::format("tilepod profile: {}\n", caveat());
  if (kernels.empty()) return ending;
  const std::vector<Group> all = groups();
  const std::vector<Group> shown = longest_of(all);
  std::string text = text_of_pod(*this) + "\nEach kernel's last launch, on its slowest rank:\n";
  for (const Group& group : shown) text += text_of_group(*this, group);
  if (all.size() > shown.size()) text += fmt::format("\n{} shorter kernels are in --json\n", all.size() - shown.size());
  for (const Overlap& overlap : overlaps) {
    text += fmt::format("\n{} with {}: compute {}, communication {}, total {}, overlap efficiency {:.0f}%\n",
                        overlap.compute_kernel, overlap.communication_kernel, time_text(overlap.compute),
                        time_text(overlap.communication), time_text(overlap.total), 100 * overlap.efficiency());
  }
  if (!surplus.empty()) text += "\nSynchronisation that this run did not need:\n";
  for (const Surplus& one : std::span(surplus).first(std::min(surplus.size(), kMostSurplusShown)))
    text += fmt::format("  {}: {}\n", one.lines.front().text(), one.message());
  if (surplus.size() > kMostSurplusShown)
    text += fmt::format("  {} more are in --json\n", surplus.size() - kMostSurplusShown);
  text += "\n";
  for (const Advice& one : advice)
    text += fmt::format("{}: advice: {} [{}]\n", one.source.text(), one.message, one.rule);
  for (const Advice& one : unreachable)
    text += fmt::format("{}: warning: {} [{}]\n", one.source.text(), one.message, one.rule);
  return text + text_of_accuracy(*this, shown) + ending;
}

}  // namespace tilepod::report
