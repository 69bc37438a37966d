#include "tune/tuning.hpp"

#include <fmt/core.h>

#include "report/profile.hpp"
#include "tune/json.hpp"
#include "tune/prediction.hpp"

namespace tilepod::tune {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kColumns = "{:<10}{:<10}{:<14}{:<14}{:<9}{:>7}{:>14}{:>13}{:>7}  {}\n";

template <typename Value>
const std::string& name_of(const std::vector<std::string>& names, Value value) {
  return names[static_cast<int>(value)];
}

std::string column_names() {
  return fmt::format(kColumns, "family", "policy", "L1", "L0", "swizzle", "split-K", "blocks/cores", "time", "gain",
                     "bound by");
}

std::string line_of(const Candidate& candidate, const Candidate& start) {
  const GemmConfig& config = candidate.config();
  return fmt::format(kColumns, name_of(kFamilyNames, config.family), name_of(kPolicyNames, config.policy),
                     ops::internal::text_of(config.l1), ops::internal::text_of(config.l0), swizzle_text(config.swizzle),
                     config.split_k, fmt::format("{}/{}", candidate.schedule.blocks(), config.cores),
                     report::time_text(candidate.time), fmt::format("{:.2f}x", start.time / candidate.time),
                     candidate.bound);
}

Json json_of_candidate(const Candidate& candidate, const Candidate& start) {
  Json entry = json_of(candidate.schedule);
  entry.update({{"time_us", candidate.time / 1000}, {"gain", start.time / candidate.time}, {"bound", candidate.bound}});
  return entry;
}

GemmConfig default_for(const Pins& pins) {
  return {pins.family == GemmFamily::Epilogue ? GemmFamily::Epilogue : GemmFamily::Basic};
}

}  // namespace

Tuning::Tuning(const Problem& problem, const Pins& pins, const SearchOptions& options,
               const std::optional<GemmConfig>& present)
    : problem(problem),
      start_name(present ? "yours" : "the default"),
      start(predict(problem, problem.schedule(present.value_or(default_for(pins))))),
      ranking(search(problem, pins, options)) {
  const bool is_free = !pins.l1 && !pins.l0 && !pins.swizzle &&
                       pins.policy.value_or(start.config().policy) == start.config().policy &&
                       pins.family.value_or(start.config().family) == start.config().family;
  if (is_free && start.time < winner().time) {
    ranking.best.pop_back();
    ranking.best.insert(ranking.best.begin(), start);
  }
  reasons = explain(problem, start, start_name, ranking);
}

std::string Tuning::text() const {
  std::string text =
      fmt::format("{} {}, A {}, B {}: times predicted for the {}; {} of {} configurations needed the model\n\n{:<13}{}",
                  problem.shape_text(), types::name_of(problem.type), name_of(kLayoutNames, problem.layout_a),
                  name_of(kLayoutNames, problem.layout_b), problem.chip->name, ranking.timed, ranking.configurations,
                  "", column_names());
  for (std::size_t place = 0; place < ranking.best.size(); ++place)
    text += fmt::format("{:<13}{}", place + 1, line_of(ranking.best[place], start));
  text += fmt::format("{:<13}{}\n", start_name, line_of(start, start));
  for (const Reason& reason : reasons) text += fmt::format("* {} [{}]\n", reason.message, reason.rule);
  return text;
}

std::string Tuning::header() { return fmt::format("{:<28}{}", "shape, predicted", column_names()); }

std::string Tuning::line() const {
  return fmt::format("{:<27} {}", problem.shape_text() + " " + types::name_of(problem.type), line_of(winner(), start));
}

std::string json_of(const std::vector<Tuning>& tunings, bool is_list) {
  const Tuning& first = tunings.front();
  Json report = report_head(first.problem);
  if (is_list) {
    for (const Tuning& tuning : tunings)
      report["candidates"].push_back(json_of_candidate(tuning.winner(), tuning.start));
    return report.dump(2) + "\n";
  }
  for (const Candidate& candidate : first.ranking.best)
    report["candidates"].push_back(json_of_candidate(candidate, first.start));
  report["baseline"] = json_of_candidate(first.start, first.start);
  report["advice"] = Json::array();
  for (const Reason& reason : first.reasons)
    report["advice"].push_back({{"rule", reason.rule}, {"message", reason.message}});
  return report.dump(2) + "\n";
}

}  // namespace tilepod::tune
