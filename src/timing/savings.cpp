#include "timing/savings.hpp"

#include "timing/advice.hpp"

namespace tilepod::timing {
namespace {

using report::Surplus;

/// Each price takes a replay of the kernel, so only the statements that ran most often get one.
constexpr std::size_t kMostPricedInKernel = 8;

Replay::Replacements replacements_of(const Surplus& surplus, const Names& names) {
  constexpr std::uint64_t kId = 7;
  Replay::Replacements replacements;
  for (const std::uint64_t address : surplus.sites) {
    const std::uint32_t site = names.number_of(address);
    std::vector<Op>& ops = replacements[site] = {};
    for (const auto& [from, to] : surplus.replacement) {
      const Op set{OpKind::SetFlag, lane_of(from), lane_of(to), 0, site, kId};
      Op wait = set;
      wait.kind = OpKind::WaitFlag;
      from == to ? ops.push_back({.kind = OpKind::Barrier, .lane = lane_of(from), .site = site})
                 : void(ops.insert(ops.end(), {set, wait}));
    }
  }
  return replacements;
}

}  // namespace

std::vector<report::Advice> price_surplus(std::vector<Surplus>& surplus, const RecordedKernels& recorded,
                                          const Names& names) {
  std::vector<report::Advice> advice;
  for (const Kernel& kernel : surplus.empty() ? std::span<const Kernel>() : std::span(recorded.kernels())) {
    std::vector<std::size_t> uses(names.sites().size());
    for (const Launch* launch : kernel.launches)
      recorded.for_each_op(*launch, [&uses](const Op& op) { ++uses[op.site]; });
    std::vector<std::pair<std::size_t, Surplus*>> own;
    Replay::Replacements all;
    for (Surplus& one : surplus) {
      std::size_t count = 0;
      for (const std::uint64_t address : one.sites) count += uses[names.number_of(address)];
      if (count > 0) own.emplace_back(count, &one), all.merge(replacements_of(one, names));
    }
    if (own.empty()) continue;
    const double time = recorded.time_alone(kernel);
    const double together = time - recorded.time_with(kernel, {.replacements = all});
    std::ranges::stable_sort(own, std::greater(), &std::pair<std::size_t, Surplus*>::first);
    // No part saves more than the whole.
    const bool needs_replays = own.size() > 1 && together >= 1;
    if (needs_replays) own.resize(std::min(own.size(), kMostPricedInKernel));
    const Surplus* best = own.front().second;
    for (const auto& [count, one] : own) {
      const double saving =
          needs_replays ? time - recorded.time_with(kernel, {.replacements = replacements_of(*one, names)}) : together;
      if (one->saving >= saving) continue;
      std::tie(one->saving, one->kernel, one->share) =
          std::tuple(std::max(saving, 0.0), kernel.name(), std::max(saving, 0.0) / time);
      if (one->saving > best->saving) best = one;
    }
    if (together <= Adviser::kLeastGain * time) continue;
    advice.push_back({"needless-barrier",
                      fmt::format("{} takes {:.0f}% less time without the synchronisation that this run did not need; "
                                  "most of all, {} can {}",
                                  kernel.name(), 100 * together / time, best->what,
                                  best->enough.empty() ? "go" : "be " + best->enough),
                      best->lines.front()});
  }
  std::ranges::stable_sort(surplus, std::greater(), &Surplus::saving);
  return advice;
}

}  // namespace tilepod::timing
