#include "report/profile_json.hpp"

#include <fmt/core.h>

#include <fstream>

namespace tilepod::report {
namespace {

constexpr int kProfileSchema = 1;

Json json_of_place(const Place& place) {
  Json json = {{"file", place.source.file}, {"line", place.source.line}, {"op", place.instruction}};
  if (place.inside.line > 0) json["inside"] = {{"file", place.inside.file}, {"line", place.inside.line}};
  return json;
}

Json json_of_run(const Profile& profile, const KernelRun& run) {
  Json busy = Json::object();
  for (const auto& [pipe, share] : run.busy) busy[pipe] = share;
  Json buffers = Json::object();
  for (std::size_t index = 0; index < kBufferNames.size(); ++index) {
    if (run.buffer_bytes[index] > 0) buffers[kBufferNames[index]] = run.buffer_bytes[index];
  }
  Json path = Json::array();
  for (const auto& [site, time] : run.critical_path)
    path.emplace_back(json_of_place(profile.sites[site]))["time_us"] = time / 1000;
  return {{"name", run.name},
          {"kind", run.kind},
          {"automatic", run.is_automatic},
          {"rank", run.rank},
          {"stream", run.stream},
          {"start_us", run.start / 1000},
          {"time_us", run.time / 1000},
          {"launch_us", run.launch / 1000},
          {"work_us", run.work / 1000},
          {"blocks", run.blocks},
          {"busy", busy},
          {"buffer_bytes", buffers},
          {"balance", run.balance},
          {"waiting_us", run.waiting / 1000},
          {"operations", run.operations},
          {"moved_bytes", static_cast<std::int64_t>(run.moved_bytes)},
          {"remote_bytes", static_cast<std::int64_t>(run.remote_bytes)},
          {"link", run.link},
          {"link_gbs", run.link_bandwidth},
          {"link_share", run.link_share},
          {"lower_bound_us", run.lower_bound / 1000},
          {"bounded_by", run.bounded_by},
          {"critical_path", path}};
}

Json json_of_traffic(const std::vector<Traffic>& traffic) {
  Json list = Json::array();
  for (const Traffic& one : traffic) {
    list.push_back({{"from", one.from},
                    {"to", one.to},
                    {"tier", one.tier},
                    {"bytes", static_cast<std::int64_t>(one.bytes)},
                    {"load", one.load}});
  }
  return list;
}

Json json_of_group(const Profile& profile, const Profile::Group& group) {
  const KernelDetails& details = profile.details.at(group.slowest->name);
  Json lines = Json::array();
  for (const KernelDetails::Line& line : details.lines) {
    lines.emplace_back(json_of_place(profile.sites[line.site]))
        .update({{"count", line.cost.count},
                 {"busy_us", line.cost.busy / 1000},
                 {"stalled_us", line.cost.stalled / 1000},
                 {"critical_us", line.critical / 1000},
                 {"bytes", static_cast<std::int64_t>(line.cost.bytes)}});
  }
  Json allocations = Json::array();
  for (const KernelDetails::Allocation& allocation : details.allocations) {
    allocations.emplace_back(json_of_place(profile.sites[allocation.site]))
        .update({{"remote", allocation.is_remote},
                 {"bytes_read", static_cast<std::int64_t>(allocation.bytes_read)},
                 {"bytes_written", static_cast<std::int64_t>(allocation.bytes_written)}});
  }
  return {{"name", group.slowest->name},
          {"launches", group.launches},
          {"ranks", group.ranks},
          {"total_us", group.total / 1000},
          {"imbalance", group.slowest->work / group.mean_work},
          {"lower_bound_us", group.most_bounded->lower_bound / 1000},
          {"bounded_by", group.most_bounded->bounded_by},
          {"peak_gops", details.peak_operations},
          {"slowest", json_of_run(profile, *group.slowest)},
          {"lines", lines},
          {"allocations", allocations},
          {"traffic", json_of_traffic(details.traffic)}};
}

Json json_of_advice(const std::vector<Advice>& advice) {
  Json list = Json::array();
  for (const Advice& one : advice) {
    list.push_back(
        {{"rule", one.rule}, {"message", one.message}, {"file", one.source.file}, {"line", one.source.line}});
  }
  return list;
}

Json json_of_surplus(const Surplus& surplus) {
  Json lines = Json::array();
  for (const SourceLine& line : surplus.lines) lines.push_back({{"file", line.file}, {"line", line.line}});
  return {{"kind", surplus.kind()},
          {"message", surplus.message()},
          {"lines", lines},
          {"kernel", surplus.kernel},
          {"saving_us", surplus.saving ? Json(*surplus.saving / 1000) : Json()}};
}

KernelRun read_run(const Json& stored, Profile& profile, std::map<std::string, std::uint32_t>& site_numbers) {
  const auto nanoseconds = [](const Json& object, const char* key) { return object.at(key).get<double>() * 1000; };
  KernelRun run{.name = stored.at("name"),
                .rank = stored.at("rank"),
                .stream = stored.at("stream"),
                .start = nanoseconds(stored, "start_us"),
                .time = nanoseconds(stored, "time_us")};
  run.work = stored.contains("work_us") ? nanoseconds(stored, "work_us") : run.time - nanoseconds(stored, "waiting_us");
  for (const Json& step : stored.at("critical_path")) {
    const Place place{{step.at("file"), step.at("line")}, step.at("op")};
    const auto [entry, is_new] =
        site_numbers.try_emplace(place.source.text() + place.instruction, profile.sites.size());
    if (is_new) profile.sites.push_back(place);
    run.critical_path.emplace_back(entry->second, nanoseconds(step, "time_us"));
  }
  return run;
}

}  // namespace

Json summary_of(const Profile& profile) {
  const Profile::Ranks ranks = profile.ranks();
  Json report = {{"schema", kProfileSchema},
                 {"chip", profile.chip},
                 {"system", profile.system},
                 {"clock", "predicted"},
                 {"status", name_of(profile.status)},
                 {"data", profile.has_data},
                 {"total_us", profile.total / 1000},
                 {"in_kernels_us", profile.time_in_kernels() / 1000},
                 {"slowest_rank", ranks.slowest},
                 {"imbalance", ranks.imbalance},
                 {"ranks", Json::array()},
                 {"summary", Json::array()},
                 {"fused", Json::array()},
                 {"traffic", json_of_traffic(profile.traffic)},
                 {"advice", json_of_advice(profile.advice)},
                 {"unreachable", json_of_advice(profile.unreachable)},
                 {"surplus", Json::array()},
                 {"errors", Json::object()},
                 {"notes", profile.notes},
                 {"sources", Json::array()}};
  for (const auto& [rank, work] : ranks.work) report["ranks"].push_back({{"rank", rank}, {"work_us", work / 1000}});
  for (const Profile::Group& group : profile.groups()) report["summary"].push_back(json_of_group(profile, group));
  for (const Overlap& overlap : profile.overlaps) {
    report["fused"].push_back({{"compute_kernel", overlap.compute_kernel},
                               {"communication_kernel", overlap.communication_kernel},
                               {"compute_us", overlap.compute / 1000},
                               {"communication_us", overlap.communication / 1000},
                               {"total_us", overlap.total / 1000},
                               {"overlap_efficiency", overlap.efficiency()}});
  }
  for (const Surplus& one : profile.surplus) report["surplus"].push_back(json_of_surplus(one));
  for (const auto& [kind, known] : profile.accuracy)
    report["errors"][kind] = {{"median", known.median}, {"p90", known.ninetieth_percentile}};
  for (const auto& [source, text] : profile.sources)
    report["sources"].push_back({{"file", source.file}, {"line", source.line}, {"text", text}});
  return report;
}

Json json_of(const Profile& profile) {
  Json report = summary_of(profile);
  Json& runs = report["kernels"] = Json::array();
  for (const KernelRun& run : profile.kernels) runs.push_back(json_of_run(profile, run));
  return report;
}

Profile read_profile(const std::filesystem::path& path) {
  constexpr int kMostDepth = 16;  // copying a value recurses
  const auto refusal = [&path](const std::string& reason) {
    return std::invalid_argument(fmt::format("the baseline '{}' {}", path.string(), reason));
  };
  if (std::error_code error; !is_regular_file(path, error)) throw refusal("is no file");
  try {
    const Json stored =
        Json::parse(std::ifstream(path), [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
          if (depth > kMostDepth) throw refusal(fmt::format("has values that are nested over {} deep", kMostDepth));
          return true;
        });
    if (stored.at("schema") != kProfileSchema) {
      throw refusal(
          fmt::format("has the schema {}, but this release reads {}", stored["schema"].dump(), kProfileSchema));
    }
    Profile profile;
    profile.chip = stored.at("chip");
    profile.system = stored.value("system", "");
    std::map<std::string, std::uint32_t> site_numbers;
    for (const Json& run : stored.at("kernels")) profile.kernels.push_back(read_run(run, profile, site_numbers));
    std::ranges::stable_sort(profile.kernels, {}, &KernelRun::start);
    // A stored report may lack the total, and the launches then give it.
    for (const KernelRun& run : profile.kernels)
      profile.total = std::max(profile.total, run.start + run.time - profile.kernels.front().start);
    if (stored.contains("total_us")) profile.total = stored["total_us"].get<double>() * 1000;
    for (const Json& source : stored.value("sources", Json::array()))
      profile.sources[{source.at("file"), source.at("line")}] = source.at("text");
    const std::string status = stored.value("status", "clean");
    if (profile.kernels.empty() || !(profile.total > 0)) throw refusal("holds no kernel; its status is " + status);
    // Without data a program's own check fails, after all its kernels have run.
    if (status != "clean" && (status != "failed" || stored.value("data", true)))
      throw refusal("is of a run that did not end well; its status is " + status);
    return profile;
  } catch (const Json::exception& error) {
    throw refusal(fmt::format("is no report of tilepod profile --json: {}", std::strchr(error.what(), ' ') + 1));
  }
}

}  // namespace tilepod::report
