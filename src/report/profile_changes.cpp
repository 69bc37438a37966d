#include "report/profile_changes.hpp"

#include <fmt/core.h>

#include <cmath>

namespace tilepod::report {
namespace {

constexpr std::size_t kMostChangedLinesShown = 4;
/// As a share of the kernel's time.
constexpr double kLeastChangeShown = 0.01;
/// A stored time has lost its last digits.
constexpr double kRounding = 1e-9;

/// Edits move lines, so a line goes by its text where that is known.
std::string identity_of(const Profile& profile, const Place& place, bool has_texts) {
  const auto text = profile.sources.find(place.source);
  const std::string line =
      fmt::format("{}:{}", std::filesystem::path(place.source.file).filename().string(), place.source.line);
  return place.instruction + " " + (has_texts && text != profile.sources.end() ? text->second : line);
}

}  // namespace

std::string ProfileChanges::Change::text() const {
  if (before == 0) return fmt::format("{}, new", time_text(after));
  if (after == 0) return fmt::format("{}, gone", time_text(before));
  // Adding 0.0 turns -0.0 into +0.0.
  return fmt::format("{} -> {}, {:+.1f}%", time_text(before), time_text(after),
                     std::round(1000 * growth() / before) / 10 + 0.0);
}

Json ProfileChanges::Change::json() const { return {{"before_us", before / 1000}, {"after_us", after / 1000}}; }

ProfileChanges::ProfileChanges(const Profile& baseline, const Profile& profile)
    : baseline_(baseline),
      total_{baseline.total, profile.total},
      in_kernels_{baseline.time_in_kernels(), profile.time_in_kernels()} {
  add(profile, &Change::after);
  add(baseline, &Change::before);
  for (Kernel& kernel : kernels_) {
    const double least = kLeastChangeShown * std::max(kernel.time.before, kernel.time.after);
    std::erase_if(kernel.lines, [least](const Line& line) { return std::abs(line.time.growth()) < least; });
    std::ranges::stable_sort(kernel.lines, std::greater(),
                             [](const Line& line) { return std::abs(line.time.growth()); });
  }
  const auto note = [this](const char* what, const auto& before, const auto& after) {
    if (before != after)
      differences_.push_back(fmt::format("the baseline's {} is {}, and this run's {}", what, before, after));
  };
  note("chip", baseline.chip, profile.chip);
  if (!baseline.system.empty()) note("system", baseline.system, profile.system);
  note("count of ranks", baseline.ranks().work.size(), profile.ranks().work.size());
  note("count of launches", baseline.kernels.size(), profile.kernels.size());
}

void ProfileChanges::add(const Profile& profile, double Change::*side) {
  for (const Profile::Group& group : profile.groups()) {
    const KernelRun& run = *group.slowest;
    const std::size_t number = std::ranges::find(kernels_, run.name, &Kernel::name) - kernels_.begin();
    Kernel& kernel = number < kernels_.size() ? kernels_[number] : kernels_.emplace_back(Kernel{run.name});
    kernel.time.*side = run.time;
    kernel.total.*side = group.total;
    for (const auto& [site, time] : run.critical_path) {
      const std::string identity = identity_of(profile, profile.sites[site], !baseline_.sources.empty());
      const auto [entry, is_new] = line_numbers_.try_emplace({number, identity}, kernel.lines.size());
      if (is_new) kernel.lines.push_back({profile.sites[site]});
      kernel.lines[entry->second].time.*side += time;
    }
  }
}

std::string ProfileChanges::slowdown_over(double percent) const {
  for (const auto& [what, change] :
       {std::pair{"the time from the first launch to the last end", total_}, {"the time in kernels", in_kernels_}}) {
    if (change.growth() > (percent / 100 + kRounding) * change.before)
      return fmt::format("{} has grown by more than {}%: {}", what, percent, change.text());
  }
  return {};
}

std::string ProfileChanges::text() const {
  const double share = total_.growth() / total_.before;
  std::string text = fmt::format("\nAgainst the baseline it is {}:\n  first launch to last end: {}\n  in kernels: {}\n",
                                 std::abs(share) < 5e-4 ? "as fast"
                                 : share < 0            ? "faster"
                                                        : "slower",
                                 total_.text(), in_kernels_.text());
  for (const Kernel& kernel : kernels_) {
    const bool is_once = std::abs(kernel.total.after - kernel.time.after) <= 0.5 * kernel.time.after &&
                         std::abs(kernel.total.before - kernel.time.before) <= 0.5 * kernel.time.before;
    text += fmt::format("  {}: {}{}\n", kernel.name, kernel.time.text(),
                        is_once ? "" : fmt::format("; in all its launches {}", kernel.total.text()));
    if (kernel.time.before == 0 || kernel.time.after == 0) continue;
    for (std::size_t index = 0; index < std::min(kernel.lines.size(), kMostChangedLinesShown); ++index) {
      const Line& line = kernel.lines[index];
      text += fmt::format("    {:>+9.2f} us  {}  {}{}\n", line.time.growth() / 1000, line.place.source.text(),
                          line.place.instruction, line.time.after == 0 ? ", only on the baseline's critical path" : "");
    }
  }
  for (const std::string& difference : differences_) text += fmt::format("note: {}\n", difference);
  return text;
}

Json ProfileChanges::json() const {
  Json kernels = Json::array();
  for (const Kernel& kernel : kernels_) {
    Json lines = Json::array();
    for (const auto& [place, time] : kernel.lines) {
      lines.push_back({{"file", place.source.file}, {"line", place.source.line}, {"op", place.instruction}});
      lines.back().update(time.json());
    }
    kernels.push_back(
        {{"name", kernel.name}, {"time", kernel.time.json()}, {"total", kernel.total.json()}, {"lines", lines}});
  }
  return {{"total", total_.json()}, {"in_kernels", in_kernels_.json()}, {"kernels", kernels}, {"notes", differences_}};
}

}  // namespace tilepod::report
