#include <fmt/core.h>

#include <map>
#include <set>

#include "tune/estimate.hpp"
#include "tune/fused_tuning.hpp"
#include "tune/in_parallel.hpp"
#include "tune/space.hpp"

namespace tilepod::tune {
namespace {

using ops::FusedConfig;

/// In ops, as for a plain GEMM.
constexpr double kEffort = 3e8;
constexpr std::size_t kMostTiles = 24;
constexpr std::size_t kTilesRefined = 3;

auto key_of(const FusedPlan& plan) {
  const GemmConfig& gemm = plan.schedule.config;
  return std::array{gemm.l1.m,  gemm.l1.n,          gemm.l1.k, gemm.l0.k, gemm.swizzle.offset, gemm.swizzle.direction,
                    gemm.cores, plan.vector_blocks, plan.chunk};
}

/// The likeliest tiles with the defaults for all else, and then one choice after the other for the best of them.
class FusedSearch {
 public:
  FusedSearch(const FusedProblem& problem, const Pins& pins, const SearchOptions& options)
      : problem_(problem), pins_(pins), options_(options) {}

  std::vector<FusedCandidate> run() {
    std::vector<FusedCandidate> tiles = time_all(likeliest_tiles(), kEffort / 3);
    for (std::size_t place = 0; place < std::min(tiles.size(), kTilesRefined); ++place) {
      for (int round = 0; round < 2; ++round) refine(tiles[place]);
    }
    std::ranges::stable_sort(tiles, {}, &FusedCandidate::time);
    tiles.resize(std::min(tiles.size(), options_.kept), tiles.front());
    return tiles;
  }

  std::size_t timed() const { return times_.size(); }

 private:
  FusedConfig with_tiles(const ops::TileShape& l1, const ops::TileShape& l0) const {
    return {{GemmFamily::Basic, pins_.policy.value_or(GemmPolicy::PingPong), l1, l0,
             pins_.swizzle.value_or(ops::Swizzle{})}};
  }

  std::vector<FusedConfig> likeliest_tiles() const {
    Pins basic = pins_;
    basic.family = GemmFamily::Basic;
    // The operators pad where that pays, so lines count as aligned.
    Problem aligned = problem_;
    aligned.k = ops::round_up(aligned.k, 512 / aligned.in_bytes());
    std::multimap<double, GemmConfig> by_estimate;
    for (const ops::GemmSchedule& schedule : tilings(problem_, basic))
      by_estimate.emplace(estimate(aligned, {aligned, schedule.config}).likely, schedule.config);
    std::vector<FusedConfig> configs;
    std::set<std::array<int, 3>> seen;
    const auto add = [&](const GemmConfig& gemm) {
      if (seen.size() < std::max(kMostTiles, options_.kept) && seen.insert({gemm.l1.m, gemm.l1.n, gemm.l1.k}).second)
        configs.push_back(with_tiles(gemm.l1, gemm.l0));
    };
    if (!pins_.l1 && !pins_.l0) add(problem_.plan({}).schedule.config);
    // Only these give each rank as many rows of a block.
    for (const auto& [likely, gemm] : by_estimate) {
      if (seen.size() < kMostTiles / 2 && gemm.l1.m % (16 * std::min(problem_.ranks, 8)) == 0) add(gemm);
    }
    for (const auto& [likely, gemm] : by_estimate) add(gemm);
    return configs;
  }

  void refine(FusedCandidate& best) {
    const int cube_cores = problem_.chip->cube_cores;
    const auto vary = [&](const std::vector<int>& values, const auto& set) {
      std::vector<FusedConfig> configs(values.size(), best.config());
      for (std::size_t index = 0; index < values.size(); ++index) set(configs[index], values[index]);
      const std::vector<FusedCandidate> tried = time_all(configs, kEffort);
      if (!tried.empty() && tried.front().time * 1.002 < best.time) best = tried.front();
    };
    if (!pins_.swizzle) {
      vary({2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17}, [](FusedConfig& config, int order) {
        config.gemm.swizzle = {order / 2, order % 2};
      });
    }
    vary({1, 2, 3, 4, 6, 8}, [](FusedConfig& config, int chunk) { config.chunk = chunk; });
    vary({2, 3, 4, 5, 6}, [&](FusedConfig& config, int sixths) { config.gemm.cores = cube_cores * sixths / 6; });
    // Never over half of the vector cores, so that a second operator finds room.
    vary({2, 4, 5, 6},
         [&](FusedConfig& config, int sixths) { config.vector_blocks = std::max(cube_cores * sixths / 6, 4); });
  }

  /// The fastest first. It leaves out those for which the effort so far would pass `most_effort`.
  std::vector<FusedCandidate> time_all(const std::vector<FusedConfig>& configs, double most_effort) {
    std::vector<FusedCandidate> candidates;
    std::vector<std::size_t> untimed;
    for (const FusedConfig& config : configs) {
      const FusedPlan plan = problem_.plan(config);
      const auto known = times_.find(key_of(plan));
      if (known == times_.end()) {
        const double effort = effort_of(plan);
        if (effort_ > 0 && effort_ + effort > most_effort) continue;
        effort_ += effort;
        untimed.push_back(candidates.size());
      }
      candidates.push_back({plan, known != times_.end() ? known->second : 0});
    }
    options_.progress(fmt::format("{}: {} configurations timed", problem_.shape_text(), timed()));
    in_parallel(untimed.size(), [&](std::size_t job) {
      candidates[untimed[job]].time = predict(problem_, candidates[untimed[job]].plan);
    });
    for (const FusedCandidate& candidate : candidates) times_[key_of(candidate.plan)] = candidate.time;
    std::ranges::stable_sort(candidates, {}, &FusedCandidate::time);
    return candidates;
  }

  /// A load over a link costs the model as much as ten other ops.
  double effort_of(const FusedPlan& plan) const {
    const ops::GemmSchedule& schedule = plan.schedule;
    const std::int64_t loads = problem_.fusion == Fusion::AllGather
                                   ? ops::ceil_div(problem_.m, 16) * plan.chunks_across()
                                   : 2 * schedule.tasks() * std::max(schedule.config.l1.m / 16, problem_.ranks);
    return estimate(problem_, schedule).effort + 10 * static_cast<double>(loads);
  }

  const FusedProblem& problem_;
  const Pins& pins_;
  const SearchOptions& options_;
  std::map<decltype(key_of({})), double> times_;
  double effort_ = 0;
};

}  // namespace

FusedTuning::FusedTuning(const FusedProblem& problem, const Pins& pins, const SearchOptions& options)
    : problem(problem), start{problem.plan({}), 0} {
  FusedSearch search(problem, pins, options);
  best = search.run();
  timed = search.timed();
  start.time = predict(problem, start.plan);
}

}  // namespace tilepod::tune
