#include "report/check_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/counted.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"
#include "report/ranges.hpp"
#include "report/source_texts.hpp"

namespace tilepod::report {
namespace {

constexpr int kSchema = 1;
constexpr std::size_t kMostFindingsShown = 100;

const char* severity_of(const Finding& finding) { return finding.is_error ? "error" : "warning"; }

/// Empty if the file is not at hand.
std::string quote(const SourceLine& source) {
  const std::string line = SourceTexts().quote(source);
  return line.empty() ? "" : fmt::format("  {:>6} | {}\n", source.line, line);
}

Json json_of(const std::vector<SourceLine>& lines) {
  Json list = Json::array();
  for (const SourceLine& line : lines) list.push_back({{"file", line.file}, {"line", line.line}});
  return list;
}

Json json_of(const Finding& finding) {
  Json sites = Json::array();
  for (const Site& site : finding.sites) {
    sites.push_back({{"file", site.source.file},
                     {"line", site.source.line},
                     {"callers", json_of(site.source.callers)},
                     {"inside", json_of(site.source.inside)},
                     {"launched_from", json_of(site.launched_from)},
                     {"rank", site.rank},
                     {"block", site.block},
                     {"pipe", site.pipe},
                     {"op", site.op},
                     {"actor", site.actor},
                     {"detail", site.detail}});
  }
  return {{"kind", events::name_of(finding.kind)},
          {"severity", severity_of(finding)},
          {"message", finding.message},
          {"hint", finding.hint},
          {"sites", sites},
          {"ranks", finding.ranks},
          {"blocks", finding.blocks},
          {"seeds", finding.seeds}};
}

}  // namespace

std::string text_of(const Finding& finding, bool names_seed) {
  const std::string_view headline = std::string_view(finding.message).substr(0, finding.message.find('\n'));
  std::string text = fmt::format(
      "{}: {}: {} [{}]{}\n", finding.sites.empty() ? "tilepod" : finding.sites[0].source.text(), severity_of(finding),
      headline, events::name_of(finding.kind), finding.message.substr(headline.size()));
  std::set<int> ranks;
  std::set<int> blocks;
  std::set<SourceLine> quoted;
  std::set<SourceLine> launches;
  for (const Site& site : finding.sites) {
    ranks.insert(site.rank);
    if (site.block >= 0) blocks.insert(site.block);
    if (site.detail.empty()) continue;
    text += fmt::format("  {}: rank {}, {}{}{}: {} {}\n", site.source.text(), site.rank, site.actor,
                        site.pipe.empty() ? "" : ", ", site.pipe, site.op, site.detail);
    if (quoted.insert(site.source).second) text += quote(site.source) + site.source.text_of_callers();
    for (const SourceLine& call : site.launched_from) {
      if (launches.insert(call).second) text += fmt::format("    launched from {}\n", call.text());
    }
  }
  if (finding.ranks.size() > ranks.size() || finding.blocks.size() > blocks.size()) {
    text += fmt::format("  repeats: ranks {}{}{}\n", ranges_of(finding.ranks),
                        finding.blocks.empty() ? "" : "; blocks ", ranges_of(finding.blocks));
  }
  if (names_seed) {
    text += fmt::format("  found in {}, first with --seed {}\n", counted(finding.seeds.size(), "schedule"),
                        *finding.seeds.begin());
  }
  return text + fmt::format("  fix: {}\n\n", finding.hint);
}

bool CheckReport::has_errors() const { return std::ranges::any_of(findings, &Finding::is_error); }

Status CheckReport::status() const { return has_errors() && ending != Status::Interrupted ? Status::Findings : ending; }

std::string CheckReport::text() const {
  std::string text;
  std::size_t untold = 0;
  for (const Finding& finding : findings) {
    if (!finding.has_failed_test && ++untold <= kMostFindingsShown) text += text_of(finding, schedules > 1);
  }
  if (untold > kMostFindingsShown)
    text += fmt::format("tilepod: note: {} of {} findings are shown; --json holds all\n", kMostFindingsShown, untold);
  if (const std::size_t told = findings.size() - untold; told > 0)
    text += fmt::format("tilepod: note: pytest has shown {} with its tests\n", counted(told, "error"));
  for (const std::string& note : notes) text += fmt::format("tilepod: note: {}\n", note);
  const std::size_t errors = std::ranges::count_if(findings, &Finding::is_error);
  std::string verdict = fmt::format("{}, {}", counted(errors, "error"), counted(findings.size() - errors, "warning"));
  // A fault that stops the job fails the program too, which needs no saying.
  if (ending != Status::Clean && (errors == 0 || ending != Status::Failed)) {
    const std::string found = errors > 0 ? verdict : counted(findings.size(), "warning");
    verdict = fmt::format("{}: {}{}", name_of(ending), explanation_of(ending),
                          findings.empty() ? "" : fmt::format("; {} so far", found));
  }
  return text + fmt::format("tilepod check: {}{} ({})\n", verdict,
                            suppressed > 0 ? fmt::format(", {} suppressed", suppressed) : "",
                            schedules == 1 ? fmt::format("seed {}", first_seed)
                                           : fmt::format("seeds {} to {}", first_seed, first_seed + schedules - 1));
}

std::string CheckReport::json() const {
  Json all = Json::array();
  for (const Finding& finding : findings) all.push_back(json_of(finding));
  const Json report = {
      {"schema", kSchema},      {"status", name_of(status())}, {"launches", launches}, {"seed", first_seed},
      {"schedules", schedules}, {"suppressed", suppressed},    {"notes", notes},       {"findings", all}};
  return text_of_json(report);
}

std::string CheckReport::junit() const {
  std::vector<TestCase> cases;
  for (const Finding& finding : findings) {
    const std::string place = finding.sites.empty() ? "" : " at " + finding.sites.front().source.text();
    cases.push_back({std::string(events::name_of(finding.kind)) + place,
                     finding.is_error ? TestCase::Outcome::Failure : TestCase::Outcome::Pass,
                     finding.message.substr(0, finding.message.find('\n')), text_of(finding, schedules > 1)});
  }
  const bool lacks_verdict = ending != Status::Clean && (!has_errors() || ending != Status::Failed);
  cases.push_back({"the run", lacks_verdict ? TestCase::Outcome::Error : TestCase::Outcome::Pass,
                   fmt::format("{}: {}", name_of(ending), explanation_of(ending))});
  return junit_of("check", cases);
}

}  // namespace tilepod::report
