#include "calibration/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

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

Comparison::Comparison(const std::vector<Row>& rows, const std::vector<double>& times) {
  std::set<std::string> kernels;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    predictions_.push_back({&rows[index], times[index]});
    kernels.insert(rows[index].kernel);
  }
  for (const char* name : kFamilies) add_group(families_, name, [name](const Row& row) { return row.family == name; });
  for (const std::string& name : kernels)
    add_group(kernels_, name, [&name](const Row& row) { return row.kernel == name; });
  add_group(kinds_, std::string(kInstruction), [](const Row& row) { return row.kind == kInstruction; });
  for (const char* name : chip::kKernelKinds)
    add_group(kinds_, name, [name](const Row& row) { return row.kind == name; });
  add_group(kinds_, "single device",
            [](const Row& row) { return row.kind == "scalar" || row.kind == "vector" || row.kind == "cube"; });
}

void Comparison::add_group(std::vector<Group>& groups, std::string name,
                           const std::function<bool(const Row&)>& holds) const {
  constexpr double kClearDifference = 1.15;
  std::vector<double> errors;
  std::set<std::string> kernels;
  std::vector<std::pair<Prediction, Prediction>> pairs;
  for (const Prediction& one : predictions_) {
    if (!holds(*one.row)) continue;
    errors.push_back(std::abs(one.error()));
    kernels.insert(one.row->kernel);
    for (const Prediction& other : predictions_) {
      const bool are_rivals = !one.row->rival.empty() && other.row->rival == one.row->rival && holds(*other.row);
      if (are_rivals && other.row->nanoseconds > kClearDifference * one.row->nanoseconds)
        pairs.emplace_back(one, other);
    }
  }
  if (errors.empty()) return;
  std::ranges::sort(errors);
  groups.push_back({std::move(name),
                    {quantile(errors, 0.5), quantile(errors, 0.9), static_cast<int>(errors.size()),
                     static_cast<int>(kernels.size())},
                    pairs});
}

std::map<std::string, chip::Error> Comparison::errors_by_kind() const {
  std::map<std::string, chip::Error> errors;
  for (const Group& kind : kinds_) {
    if (std::ranges::count(chip::kKernelKinds, kind.name) > 0) errors[kind.name] = kind.error;
  }
  return errors;
}

std::string Comparison::rows_text() const {
  std::string text = fmt::format("{:<8}{:<7}{:<72}{:>12}{:>14}{:>7}\n", "family", "chip", "row", "measured us",
                                 "predicted us", "error");
  for (const Prediction& one : predictions_) {
    text += fmt::format("{:<8}{:<7}{:<72}{:>12.3f}{:>14.3f}{:>+6.0f}%\n", one.row->family,
                        chip::chip_named(one.row->probe.chip).name, one.row->label, one.row->nanoseconds / 1000,
                        one.nanoseconds / 1000, 100 * one.error());
  }
  return text;
}

std::string Comparison::summary_text() const {
  std::string text;
  for (const auto& [title, groups] : {std::pair{"kernel", &kernels_}, {"kind", &kinds_}}) {
    text += fmt::format("{}{:<30}{:>5}{:>14}{:>17}{:>13}\n", text.empty() ? "" : "\n", title, "rows", "median error",
                        "90th percentile", "pairs right");
    for (const Group& group : *groups) {
      const auto right = std::ranges::count_if(group.pairs, is_right);
      text += fmt::format(
          "{:<30}{:>5}{:>13.1f}%{:>16.1f}%{}\n", group.name, group.error.rows, 100 * group.error.median,
          100 * group.error.ninetieth_percentile,
          group.pairs.empty() ? "" : fmt::format("{:>13}", fmt::format("{} of {}", right, group.pairs.size())));
    }
  }
  for (const Group& family : families_) {
    for (const auto& pair : family.pairs) {
      if (!is_right(pair))
        text += fmt::format("wrong order: {} is faster than {}\n", pair.first.row->label, pair.second.row->label);
    }
  }
  return text;
}

std::string Comparison::json() const {
  nlohmann::ordered_json report = {{"schema", 1}};
  for (const auto& [list, key, groups] :
       {std::tuple{"families", "family", &families_}, {"kernels", "kernel", &kernels_}, {"kinds", "kind", &kinds_}}) {
    for (const Group& group : *groups) {
      auto pairs = nlohmann::ordered_json::array();
      for (const auto& pair : group.pairs) {
        pairs.push_back(
            {{"faster", pair.first.row->label}, {"slower", pair.second.row->label}, {"is_right", is_right(pair)}});
      }
      report[list].push_back({{key, group.name},
                              {"median_error", group.error.median},
                              {"p90_error", group.error.ninetieth_percentile},
                              {"pairs", pairs}});
    }
  }
  for (const Prediction& one : predictions_) {
    report["rows"].push_back({{"family", one.row->family},
                              {"kernel", one.row->kernel},
                              {"kind", one.row->kind},
                              {"chip", one.row->probe.chip},
                              {"row", one.row->label},
                              {"measured_us", one.row->nanoseconds / 1000},
                              {"predicted_us", one.nanoseconds / 1000}});
  }
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace tilepod::calibration
