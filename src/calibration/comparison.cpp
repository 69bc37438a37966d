#include "calibration/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace tilepod::calibration {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[std::floor(place)], sorted[std::ceil(place)], place - std::floor(place));
}

bool is_right(const std::pair<Prediction, Prediction>& pair) {
  return pair.first.nanoseconds < pair.second.nanoseconds;
}

}  // namespace

Comparison::Comparison(std::vector<Prediction> predictions) : predictions_(std::move(predictions)) {
  constexpr double kClearDifference = 1.15;
  for (const char* name : kFamilies) {
    std::vector<double> errors;
    std::vector<std::pair<Prediction, Prediction>> pairs;
    for (const Prediction& one : predictions_) {
      if (one.row->family != name) continue;
      errors.push_back(std::abs(one.error()));
      for (const Prediction& other : predictions_) {
        const bool are_rivals = !one.row->rival.empty() && other.row->rival == one.row->rival;
        if (are_rivals && other.row->nanoseconds > kClearDifference * one.row->nanoseconds)
          pairs.emplace_back(one, other);
      }
    }
    std::ranges::sort(errors);
    if (!errors.empty())
      families_.push_back({name, errors.size(), quantile(errors, 0.5), quantile(errors, 0.9), pairs});
  }
}

std::string Comparison::rows_text() const {
  std::string text = fmt::format("{:<8}{:<7}{:<72}{:>12}{:>14}{:>7}\n", "family", "chip", "row", "measured us",
                                 "predicted us", "error");
  for (const Prediction& one : predictions_) {
    text += fmt::format("{:<8}{:<7}{:<72}{:>12.2f}{:>14.2f}{:>+6.0f}%\n", one.row->family,
                        chip::chip_named(one.row->probe.chip).name, one.row->label, one.row->nanoseconds / 1000,
                        one.nanoseconds / 1000, 100 * one.error());
  }
  return text;
}

std::string Comparison::summary_text() const {
  std::string text =
      fmt::format("{:<8}{:>5}{:>14}{:>17}{:>13}\n", "family", "rows", "median error", "90th percentile", "pairs right");
  std::string wrong;
  for (const Family& family : families_) {
    text += fmt::format("{:<8}{:>5}{:>13.1f}%{:>16.1f}%{:>13}\n", family.name, family.rows, 100 * family.median_error,
                        100 * family.ninetieth_percentile,
                        family.pairs.empty() ? ""
                                             : fmt::format("{} of {}", std::ranges::count_if(family.pairs, is_right),
                                                           family.pairs.size()));
    for (const auto& pair : family.pairs) {
      if (!is_right(pair))
        wrong += fmt::format("wrong order: {} is faster than {}\n", pair.first.row->label, pair.second.row->label);
    }
  }
  return text + wrong;
}

std::string Comparison::json() const {
  nlohmann::ordered_json report = {{"schema", 1}};
  for (const Family& family : families_) {
    auto pairs = nlohmann::ordered_json::array();
    for (const auto& pair : family.pairs) {
      pairs.push_back(
          {{"faster", pair.first.row->label}, {"slower", pair.second.row->label}, {"is_right", is_right(pair)}});
    }
    report["families"].push_back({{"family", family.name},
                                  {"median_error", family.median_error},
                                  {"p90_error", family.ninetieth_percentile},
                                  {"pairs", pairs}});
  }
  for (const Prediction& one : predictions_) {
    report["rows"].push_back({{"family", one.row->family},
                              {"chip", one.row->probe.chip},
                              {"row", one.row->label},
                              {"measured_us", one.row->nanoseconds / 1000},
                              {"predicted_us", one.nanoseconds / 1000}});
  }
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace tilepod::calibration
