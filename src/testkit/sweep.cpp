#include "testkit/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "report/json.hpp"
#include "report/junit.hpp"

namespace tilepod::testkit {
namespace {

constexpr std::size_t kMostPoints = 10'000;
constexpr const char* kName = R"([A-Za-z_]\w{0,63})";

/// Group 1 is a shell's ${name}, 2 a {{name}} without its outer braces, and 3 a name.
const std::regex& placeholder() {
  static const std::regex kPlaceholder(fmt::format(R"((\$\{{{0}\}})|\{{(\{{{0}\}})\}}|\{{({0})\}})", kName));
  return kPlaceholder;
}

/// Numbers count by their size, and other values as they were listed.
auto size_of_point(const Point& point) {
  std::vector<double> sizes;
  sizes.reserve(point.values.size());
  for (const auto& [name, value] : point.values) {
    char* end = nullptr;
    const double number = std::strtod(value.c_str(), &end);
    sizes.push_back(*end == '\0' && !std::isnan(number) ? number : 0);
  }
  return std::tuple(point.rung.ranks, point.rung.blocks, sizes);
}

}  // namespace

std::string Rung::text() const {
  return blocks > 0 ? fmt::format("ranks={} blocks={}", ranks, blocks) : fmt::format("ranks={}", ranks);
}

std::string Point::values_text() const {
  std::string text;
  for (const auto& [name, value] : values) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

Words Point::substituted(const Words& words, int seed) const {
  std::map<std::string, std::string> known(values.begin(), values.end());
  known.insert({{"ranks", std::to_string(rung.ranks)},
                {"blocks", std::to_string(rung.blocks)},
                {"seed", std::to_string(seed)},
                {"rank", "{rank}"}});  // which the launcher replaces
  Words result;
  for (const std::string& word : words) {
    std::string& text = result.emplace_back();
    auto rest = word.begin();
    for (std::smatch found; std::regex_search(rest, word.end(), found, placeholder()); rest = found[0].second) {
      if (found[3].matched && !known.contains(found[3])) {
        throw std::invalid_argument(fmt::format("{0} has no values; give --set {1}=A,B, or write {{{0}}} to keep it",
                                                found.str(), found.str(3)));
      }
      text += found.prefix().str() + (found[3].matched ? known[found[3]] : found.str(1) + found.str(2));
    }
    text.append(rest, word.end());
  }
  return result;
}

bool mentions(const Words& words, const std::string& name) {
  return std::ranges::any_of(words, [&name](const std::string& word) {
    return std::any_of(std::sregex_iterator(word.begin(), word.end(), placeholder()), {},
                       [&name](const std::smatch& found) { return found[3] == name; });
  });
}

std::vector<Rung> all_pairs(const std::vector<int>& ranks, const std::vector<int>& blocks) {
  std::vector<Rung> rungs;
  for (const int count : std::set(ranks.begin(), ranks.end())) {
    for (const int width : std::set(blocks.begin(), blocks.end())) rungs.push_back({count, width});
  }
  return rungs;
}

std::vector<Rung> ladder(const std::vector<int>& ranks, const std::vector<int>& blocks) {
  std::vector<Rung> rungs = all_pairs(ranks, blocks);
  std::erase_if(rungs, [fewest = std::ranges::min(ranks), most = std::ranges::max(blocks)](const Rung& rung) {
    return rung.ranks != fewest && rung.blocks != most;
  });
  return rungs;
}

std::vector<Point> points_of(const std::vector<Rung>& rungs, const Words& settings) {
  std::vector<Point> points(1);
  std::set<std::string> names{"ranks", "blocks", "seed"};
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('='));
    if (name.size() + 1 >= setting.size() || !std::regex_match(name, std::regex(kName))) {
      throw std::invalid_argument(fmt::format("--set is '{}', but must be NAME=VALUE,VALUE", setting));
    }
    if (!names.insert(name).second) {
      throw std::invalid_argument(fmt::format(
          "{{{}}} has values already; ranks, blocks and seed come from --ranks, --blocks and --seed", name));
    }
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (std::size_t at = name.size(); at != std::string::npos; at = setting.find(',', at + 1)) {
        longer.push_back(point);
        longer.back().values.emplace_back(name, setting.substr(at + 1, setting.find(',', at + 1) - at - 1));
        if (longer.size() * rungs.size() > kMostPoints)
          throw std::invalid_argument(fmt::format("a sweep has at most {} points", kMostPoints));
      }
    }
    points = std::move(longer);
  }
  std::vector<Point> all;
  for (const Point& point : points) {
    for (const Rung& rung : rungs) all.push_back({rung, point.values});
  }
  return all;
}

const PointResult* smallest_failure(const std::vector<PointResult>& results) {
  const auto least = std::ranges::min_element(results, {}, [](const PointResult& result) {
    return std::tuple(!result.has_failed(), result.status == 0, size_of_point(result.point));
  });
  return least != results.end() && least->status != 0 ? &*least : nullptr;
}

std::map<int, const PointResult*> fastest_of(const std::vector<PointResult>& results) {
  std::map<int, const PointResult*> fastest;
  for (const PointResult& result : results) {
    if (result.status != 0 || !result.predicted) continue;
    const PointResult*& best = fastest[result.point.rung.ranks];
    if (best == nullptr || result.predicted < best->predicted) best = &result;
  }
  return fastest;
}

std::string junit_of(const std::vector<PointResult>& results) {
  using enum report::TestCase::Outcome;
  std::vector<report::TestCase> cases;
  cases.reserve(results.size());
  for (const PointResult& result : results) {
    cases.push_back({result.point.text(),
                     result.has_failed()      ? Failure
                     : result.lacks_verdict() ? Error
                                              : Pass,
                     result.cause, result.status != 0 ? result.command + "\n" + result.output : "", result.seconds});
  }
  return report::junit_of("sweep", cases);
}

std::string json_of(const std::vector<PointResult>& results) {
  const auto status_of = [](const PointResult* result) -> std::string {
    return result == nullptr || result->status == 0 ? "passed" : result->has_failed() ? "failed" : result->cause;
  };
  report::Json points = report::Json::array();
  for (const PointResult& result : results) {
    const Point& point = result.point;
    points.push_back({{"ranks", point.rung.ranks},
                      {"blocks", point.rung.blocks > 0 ? report::Json(point.rung.blocks) : nullptr},
                      {"values", std::map(point.values.begin(), point.values.end())},
                      {"status", status_of(&result)},
                      {"exit_status", result.status},
                      {"cause", result.cause.substr(result.cause.starts_with("FAIL ") ? sizeof "FAIL" : 0)},
                      {"command", result.command},
                      {"output", result.output},
                      {"seconds", result.seconds},
                      {"predicted_us", result.predicted ? report::Json(*result.predicted) : nullptr}});
  }
  report::Json fastest = report::Json::array();
  for (const auto& [ranks, best] : fastest_of(results)) fastest.push_back(best - results.data());
  const PointResult* smallest = smallest_failure(results);
  return report::text_of_json(
      {{"schema", 1},
       {"status", status_of(smallest)},
       {"smallest_failure", smallest != nullptr ? report::Json(smallest - results.data()) : nullptr},
       {"fastest", fastest},
       {"points", points}});
}

}  // namespace tilepod::testkit
