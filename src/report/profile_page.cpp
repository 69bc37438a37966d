#include "report/profile_page.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "report/profile_json.hpp"
#include "report/source_texts.hpp"

namespace tilepod::report {
namespace {

/// A browser reads this many in well under a second.
constexpr std::size_t kMostSpansOnPage = 1'200'000;
constexpr std::size_t kMostLaunchesOnPage = 50'000;
constexpr std::size_t kMostArrowsOnPage = 100'000;
constexpr int kLinesAround = 6;
constexpr std::size_t kLongestLine = 400;
/// Each may use those before it.
constexpr std::array kScripts = {"elements.js", "timeline_rows.js", "timeline.js", "source.js", "charts.js", "page.js"};

std::string text_of_part(const std::filesystem::path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error(fmt::format("the installation lacks {}", path.string()));
  return (std::ostringstream() << file.rdbuf()).str();
}

/// It escapes `<`, so that no text of the user's can end the script element.
std::string element_of(const char* id, std::string_view json) {
  std::string element = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char character : json) character == '<' ? element += "\\u003c" : element += character;
  return element + "</script>\n";
}

/// The name's number, the rank, the stream, the start and the time of each, from the start of the first.
Json launches_of(const Profile& profile) {
  std::map<std::string, std::size_t> numbers;
  Json names = Json::array();
  Json runs = Json::array();
  const std::size_t first = profile.kernels.size() - std::min(profile.kernels.size(), kMostLaunchesOnPage);
  for (const KernelRun& run : std::span(profile.kernels).subspan(first)) {
    if (numbers.try_emplace(run.name, numbers.size()).second) names.push_back(run.name);
    runs.push_back({numbers[run.name], run.rank, run.stream, std::llround(run.start - profile.kernels.front().start),
                    std::llround(run.time)});
  }
  return {{"names", names}, {"runs", runs}};
}

Json listings_of(const Profile& profile) {
  SourceTexts texts;
  Json files = Json::object();
  for (const auto& [source, quote] : profile.sources) {
    for (int number = source.line - kLinesAround; number <= source.line + kLinesAround; ++number) {
      if (const std::string* text = texts.line(source.file, number))
        files[source.file][std::to_string(number)] = text->substr(0, kLongestLine);
    }
  }
  return files;
}

Json data_of(const Profile& profile, const ProfileChanges* changes) {
  const double origin = profile.kernels.empty() ? 0 : profile.kernels.front().start;
  Json data = summary_of(profile);
  data.update({{"caveat", profile.status != Status::Clean ? profile.caveat() : ""},
               {"tiers", profile.tiers},
               {"hbm_gbs", profile.hbm_bandwidth},
               {"l2_gbs", profile.l2_bandwidth},
               {"lanes", kLaneNames},
               {"focus", {profile.focus_start - origin, profile.focus_end - origin}},
               {"launches", launches_of(profile)},
               {"listings", listings_of(profile)},
               {"sites", Json::array()},
               {"arrows", Json::array()}});
  for (std::size_t index = 0; index < kBufferNames.size(); ++index)
    data["buffer_sizes"][kBufferNames[index]] = profile.buffer_sizes[index];
  for (const Profile::Group& group : profile.groups())
    data["accuracy"][group.slowest->kind] = profile.accuracy_text(group.slowest->kind);
  for (const Place& place : profile.sites)
    data["sites"].push_back({{"file", place.source.file}, {"line", place.source.line}, {"op", place.instruction}});
  const std::vector<Arrow>& arrows = profile.last_launches.arrows;
  for (std::size_t index = 0; index < arrows.size(); index += arrows.size() / kMostArrowsOnPage + 1) {
    Json& ends = data["arrows"].emplace_back();
    for (const Mark& mark : {arrows[index].from, arrows[index].to})
      ends.push_back({mark.rank, mark.is_cube ? 1 : 0, mark.core, std::llround(mark.at - origin)});
  }
  if (changes == nullptr) return data;
  data["changes"] = changes->json();
  data["changes"]["launches"] = launches_of(changes->baseline());
  return data;
}

/// For each core of each launch: its rank, whether it is a cube core, and its number. Then for each span: its lane, its
/// start from the start of the one before, its length, its site, and 1 more than its busy percentage if it stands for
/// several.
std::string spans_of(const Profile& profile) {
  std::vector<CoreTimeline> cores = profile.last_launches.cores;
  const auto count = [&cores] {
    std::size_t sum = 0;
    for (const CoreTimeline& core : cores) sum += core.spans.size();
    return sum;
  };
  for (double resolution = 128; count() > kMostSpansOnPage && resolution < 2 * profile.total; resolution *= 2) {
    const auto is_brief = [resolution](const Span& one, const Span& next) {
      return next.end - one.start <= resolution;
    };
    for (CoreTimeline& core : cores) core.spans = joined(core.spans, is_brief);
  }
  std::string text = "[";
  for (const CoreTimeline& core : cores) {
    text += fmt::format("{}[{},{:d},{}", text.size() > 1 ? ",\n" : "", core.rank, core.is_cube, core.core);
    std::int64_t last = 0;
    for (const Span& span : core.spans) {
      const std::int64_t start = std::llround(span.start - profile.kernels.front().start);
      const double length = span.end - span.start;
      fmt::format_to(std::back_inserter(text), ",{},{},{},{},{}", +span.lane, start - std::exchange(last, start),
                     std::llround(length), +span.site, span.is_joined ? 1 + std::lround(100 * span.busy / length) : 0);
    }
    text += "]";
  }
  return text + "]";
}

}  // namespace

std::string page_of(const Profile& profile, const ProfileChanges* changes, const std::filesystem::path& parts) {
  std::string script;
  for (const char* name : kScripts) script += text_of_part(parts / name);
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width\"><title>tilepod profile</title>\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
      "script-src 'unsafe-inline'\">\n<style>{}</style>\n<body><noscript>This page needs JavaScript.</noscript>\n"
      "{}{}<script>\n\"use strict\";\n{}</script></body></html>\n",
      text_of_part(parts / "page.css"),
      element_of("profile", data_of(profile, changes).dump(-1, ' ', false, Json::error_handler_t::replace)),
      element_of("spans", spans_of(profile)), script);
}

}  // namespace tilepod::report
