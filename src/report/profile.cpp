// A profile as text and as JSON.
#include "report/profile.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <span>

namespace tilepod::report {
namespace {

constexpr int kProfileSchema = 1;
constexpr std::size_t kMostKernelsShown = 8;
constexpr std::size_t kMostSurplusShown = 8;
constexpr std::size_t kMostPathLinesShown = 3;

std::string plural(std::int64_t count, const char* one, const char* many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string text_of_group(const Profile& profile, const Profile::Group& group) {
  const KernelRun& run = *group.last;
  std::string text =
      fmt::format("\n{}: {}  ({}, {} on {})\n", run.name, time_text(run.time), plural(run.blocks, "block", "blocks"),
                  plural(group.launches, "launch", "launches"), plural(group.ranks, "rank", "ranks"));
  text += fmt::format("  lower bound    {}, from {}\n  busy          ", time_text(run.lower_bound), run.bounded_by);
  for (const auto& [pipe, share] : run.busy) {
    if (share >= 0.005) text += fmt::format(" {} {:.0f}% ", pipe, 100 * share);
  }
  text.erase(text.find_last_not_of(' ') + 1);
  if (!text.ends_with('%')) text += "           under 1% on every pipe";
  text += fmt::format("\n  blocks         balance {:.0f}%, waiting {}\n", 100 * run.balance, time_text(run.waiting));
  if (run.remote_bytes > 0) {
    text +=
        fmt::format("  busiest link   {:.1f} GB/s, {:.0f}% of its peak\n", run.link_bandwidth, 100 * run.link_share);
  }
  for (std::size_t line = 0; line < std::min(run.critical_path.size(), kMostPathLinesShown); ++line) {
    const auto [site, time] = run.critical_path[line];
    const Place& place = profile.sites[site];
    text +=
        fmt::format("  {:<15}{:>3.0f}%  {}  {}{}\n", line == 0 ? "critical path" : "", 100 * time / run.time,
                    place.source.text(), place.instruction, place.inside.line > 0 ? " in " + place.inside.text() : "");
  }
  return text;
}

}  // namespace

std::string time_text(double nanoseconds) {
  return fmt::format("{:.{}f} us", nanoseconds / 1000, nanoseconds < 1e4 ? 2 : 1);
}

std::vector<Profile::Group> Profile::groups() const {
  std::map<std::string, Group> by_name;
  std::map<std::pair<std::string, int>, const KernelRun*> last_on_rank;
  for (const KernelRun& run : kernels) {
    Group& group = by_name[run.name];
    ++group.launches;
    group.total += run.time;
    last_on_rank[{run.name, run.rank}] = &run;
  }
  for (const auto& [key, run] : last_on_rank) {
    Group& group = by_name[key.first];
    if (group.ranks++ == 0 || run->time > group.last->time) group.last = run;
  }
  std::vector<Group> sorted;
  sorted.reserve(by_name.size());
  for (const auto& [name, group] : by_name) sorted.push_back(group);
  std::ranges::stable_sort(sorted, std::greater(), &Group::total);
  return sorted;
}

std::string Profile::caveat() const {
  return fmt::format("{}: {}{}", name_of(status), explanation_of(status),
                     kernels.empty() ? "" : ", so the figures cover only the kernels that had ended");
}

std::string Profile::text() const {
  std::string ending;
  for (const std::string& note : notes) ending += fmt::format("note: {}\n", note);
  if (status != Status::Clean) ending += fmt::format("tilepod profile: {}\n", caveat());
  if (kernels.empty()) return ending;
  std::string text = fmt::format("tilepod profile: times predicted for the {}, of each kernel's last launch\n", chip);
  const std::vector<Group> all = groups();
  for (std::size_t index = 0; index < std::min(all.size(), kMostKernelsShown); ++index)
    text += text_of_group(*this, all[index]);
  if (all.size() > kMostKernelsShown)
    text += fmt::format("\n{} more kernels are in --json\n", all.size() - kMostKernelsShown);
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
  if (!advice.empty() || !ending.empty()) text += "\n";
  for (const Advice& one : advice)
    text += fmt::format("{}: advice: {} [{}]\n", one.source.text(), one.message, one.rule);
  return text + ending;
}

std::string Profile::json() const {
  using Json = nlohmann::ordered_json;
  Json report = {{"schema", kProfileSchema},  {"chip", chip},           {"clock", "predicted"},
                 {"status", name_of(status)}, {"data", has_data},       {"total_us", total / 1000},
                 {"kernels", Json::array()},  {"fused", Json::array()}, {"advice", Json::array()},
                 {"surplus", Json::array()},  {"notes", notes}};
  for (const KernelRun& run : kernels) {
    Json busy = Json::object();
    for (const auto& [pipe, share] : run.busy) busy[pipe] = share;
    Json path = Json::array();
    for (const auto& [site, time] : run.critical_path) {
      const Place& place = sites[site];
      path.push_back({{"file", place.source.file},
                      {"line", place.source.line},
                      {"op", place.instruction},
                      {"time_us", time / 1000}});
      if (place.inside.line > 0) path.back()["inside"] = {{"file", place.inside.file}, {"line", place.inside.line}};
    }
    report["kernels"].push_back({{"name", run.name},
                                 {"automatic", run.is_automatic},
                                 {"rank", run.rank},
                                 {"stream", run.stream},
                                 {"start_us", run.start / 1000},
                                 {"time_us", run.time / 1000},
                                 {"blocks", run.blocks},
                                 {"busy", busy},
                                 {"balance", run.balance},
                                 {"waiting_us", run.waiting / 1000},
                                 {"remote_bytes", static_cast<std::int64_t>(run.remote_bytes)},
                                 {"link_gbs", run.link_bandwidth},
                                 {"link_share", run.link_share},
                                 {"lower_bound_us", run.lower_bound / 1000},
                                 {"bounded_by", run.bounded_by},
                                 {"critical_path", path}});
  }
  for (const Overlap& overlap : overlaps) {
    report["fused"].push_back({{"compute_kernel", overlap.compute_kernel},
                               {"communication_kernel", overlap.communication_kernel},
                               {"compute_us", overlap.compute / 1000},
                               {"communication_us", overlap.communication / 1000},
                               {"total_us", overlap.total / 1000},
                               {"overlap_efficiency", overlap.efficiency()}});
  }
  for (const Surplus& one : surplus) {
    Json lines = Json::array();
    for (const SourceLine& line : one.lines) lines.push_back({{"file", line.file}, {"line", line.line}});
    report["surplus"].push_back({{"kind", one.kind()},
                                 {"message", one.message()},
                                 {"lines", lines},
                                 {"kernel", one.kernel},
                                 {"saving_us", one.saving ? Json(*one.saving / 1000) : Json()}});
  }
  for (const Advice& one : advice) {
    report["advice"].push_back(
        {{"rule", one.rule}, {"message", one.message}, {"file", one.source.file}, {"line", one.source.line}});
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilepod::report
