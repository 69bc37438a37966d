#include "report/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <fstream>

namespace tilepod::report {
namespace {

constexpr std::uintmax_t kMaxBytes = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kSpace = " \t";

bool matches(const std::string& pattern, std::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string contents_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(kMaxBytes + 1, '\0');
  if (!stream || std::filesystem::is_directory(file)) {
    throw std::invalid_argument(fmt::format("cannot read the suppression file '{}'", file.string()));
  }
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  if (text.size() > kMaxBytes || text.find('\0') != std::string::npos) {
    throw std::invalid_argument(
        fmt::format("{}: a suppression file is UTF-8 text of at most {} bytes", file.string(), kMaxBytes));
  }
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

}  // namespace

void Suppressions::read(const std::filesystem::path& file) {
  const std::string text = contents_of(file);
  int number = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    std::string_view line = std::string_view(text).substr(at, end - at);
    at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++number;
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const auto refuse = [&](const std::string& cause) {
      throw std::invalid_argument(fmt::format("{}:{}: {}", file.string(), number, cause));
    };

    Rule rule{std::string(line.substr(0, line.find_first_of(kSpace))), {}, {}};
    std::string_view place = trimmed(line.substr(rule.kind.size()));
    if (std::ranges::none_of(events::kFaultNames, [&](std::string_view kind) { return matches(rule.kind, kind); })) {
      refuse(
          fmt::format("'{}' is no kind of finding; the kinds are {}", rule.kind, fmt::join(events::kFaultNames, ", ")));
    }
    if (place.empty()) refuse(fmt::format("'{}' needs a place: FILE, FILE:LINE or *", rule.kind));
    if (const std::size_t colon = place.rfind(':'); colon != std::string_view::npos) {
      const std::string_view digits = trimmed(place.substr(colon + 1));
      const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), rule.line.emplace());
      if (error != std::errc{} || rest != digits.end()) refuse(fmt::format("'{}' is no line number", digits));
      place = trimmed(place.substr(0, colon));
    }
    rule.file = place;
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::accepts(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&finding](const Rule& rule) {
    const auto is_line = [&rule](const SourceLine& source) {
      const std::string whole_path = std::filesystem::absolute(source.file.empty() ? "?" : source.file);
      return (matches(rule.file, whole_path) || matches("*/" + rule.file, whole_path)) &&
             rule.line.value_or(source.line) == source.line;
    };
    const auto is_named = [&is_line](const Site& site) {
      return is_line(site.source) || std::ranges::any_of(site.source.inside, is_line);
    };
    return matches(rule.kind, events::name_of(finding.kind)) &&
           (rule.file == "*" && !rule.line ? true : std::ranges::any_of(finding.sites, is_named));
  });
}

}  // namespace tilepod::report
