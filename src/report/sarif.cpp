// The checker's findings in SARIF 2.1.0, which editors and code review read.
#include <fmt/core.h>

#include <filesystem>

#include "report/check_report.hpp"
#include "report/json.hpp"

namespace tilepod::report {
namespace {

constexpr const char* kWorkingFolder = "SRCROOT";

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool is_plain = std::isalnum(letter) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

/// SARIF reads brackets as links, and braces as placeholders.
Json sarif_message(std::string_view text) {
  std::string plain;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') plain += '\\';
    if (letter == '{' || letter == '}') plain += letter;
    plain += letter;
  }
  return {{"text", plain}};
}

Json sarif_location(const SourceLine& source, std::string_view text) {
  Json place = {{"artifactLocation", {{"uri", uri_of(source.file)}}}};
  if (!source.file.starts_with('/')) place["artifactLocation"]["uriBaseId"] = kWorkingFolder;
  if (source.line > 0) place["region"] = {{"startLine", source.line}};
  return {{"physicalLocation", place}, {"message", sarif_message(text)}};
}

Json sarif_result(const Finding& finding) {
  Json locations = Json::array();
  Json related = Json::array();
  const auto relate = [&related](const SourceLine& source, std::string_view text) {
    related.push_back(sarif_location(source, text));
    related.back()["id"] = related.size();
  };
  for (const Site& site : finding.sites) {
    const std::string text = fmt::format("rank {}, {}: {} {}", site.rank, site.actor, site.op, site.detail);
    locations.empty() ? locations.push_back(sarif_location(site.source, text)) : relate(site.source, text);
    for (const SourceLine& caller : site.source.callers) relate(caller, "called from here");
    for (const SourceLine& call : site.launched_from) relate(call, "launched from here");
  }
  return {{"ruleId", events::name_of(finding.kind)},
          {"ruleIndex", static_cast<int>(finding.kind)},
          {"level", finding.is_error ? "error" : "warning"},
          {"message", sarif_message(finding.message + "\nfix: " + finding.hint)},
          {"locations", locations},
          {"relatedLocations", related}};
}

}  // namespace

std::string CheckReport::sarif(std::string_view version_of_tilepod) const {
  Json rules = Json::array();
  for (const std::string_view kind : events::kFaultNames) rules.push_back({{"id", kind}});
  Json results = Json::array();
  for (const Finding& finding : findings) results.push_back(sarif_result(finding));
  Json notifications = Json::array();
  for (const std::string& note : notes) notifications.push_back({{"level", "note"}, {"message", sarif_message(note)}});
  if (ending != Status::Clean)
    notifications.push_back({{"level", "error"}, {"message", sarif_message(explanation_of(ending))}});
  const Json invocation = {{"executionSuccessful", status() == Status::Clean || status() == Status::Findings},
                           {"toolExecutionNotifications", notifications}};
  std::error_code ignored;
  const Json run = {
      {"tool", {{"driver", {{"name", "tilepod"}, {"version", version_of_tilepod}, {"rules", rules}}}}},
      {"originalUriBaseIds", {{kWorkingFolder, {{"uri", uri_of(std::filesystem::current_path(ignored) / "")}}}}},
      {"invocations", Json::array({invocation})},
      {"results", results}};
  return text_of_json({{"version", "2.1.0"}, {"runs", Json::array({run})}});
}

}  // namespace tilepod::report
