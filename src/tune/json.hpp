// What the reports on a GEMM and on a fused operator have in common.
#pragma once

#include <nlohmann/json.hpp>

#include "tune/problem.hpp"

namespace tilepod::tune {

inline nlohmann::ordered_json report_head(const Problem& problem) {
  constexpr int kTuneSchema = 1;
  return {{"schema", kTuneSchema}, {"chip", problem.chip->name}, {"clock", "predicted"}};
}

inline nlohmann::ordered_json json_of(const ops::GemmSchedule& schedule) {
  const auto& [problem, config] = schedule;
  return {{"shape", {problem.m, problem.n, problem.k}},
          {"family", kFamilyNames[static_cast<int>(config.family)]},
          {"policy", kPolicyNames[static_cast<int>(config.policy)]},
          {"l1", {config.l1.m, config.l1.n, config.l1.k}},
          {"l0", {config.l0.m, config.l0.n, config.l0.k}},
          {"swizzle", {config.swizzle.offset, config.swizzle.direction}},
          {"split_k", config.split_k},
          {"blocks", schedule.blocks()}};
}

}  // namespace tilepod::tune
