#include "tune/search.hpp"

#include <fmt/core.h>

#include <set>

#include "timing/engine.hpp"
#include "tune/estimate.hpp"
#include "tune/in_parallel.hpp"
#include "tune/prediction.hpp"
#include "tune/space.hpp"

namespace tilepod::tune {
namespace {

/// In ops, of which a CPU times some 40 million a second.
constexpr double kEffortForTilings = 1.7e8;
constexpr double kEffortForOrders = 1.9e8;
constexpr std::size_t kBatch = 16;

struct Tiling {
  ops::GemmSchedule schedule;
  Estimate estimate;
  std::optional<Candidate> best{};
  std::size_t orders_timed = 0;

  double time() const { return best ? best->time : timing::kNever; }
  auto l1_key() const {
    return std::tuple(schedule.config.family, schedule.config.l1.m, schedule.config.l1.n, schedule.config.l1.k);
  }
};

class Search {
 public:
  Search(const Problem& problem, const Pins& pins, const SearchOptions& options)
      : problem_(problem), pins_(pins), options_(options) {
    for (const ops::GemmSchedule& schedule : tilings(problem, pins)) {
      tilings_.push_back({schedule, estimate(problem, schedule)});
      ranking_.configurations += orders(schedule, pins).size();
    }
    std::ranges::stable_sort(tilings_, {}, [](const Tiling& tiling) { return tiling.estimate.likely; });
  }

  Ranking run() {
    time_tilings();
    std::ranges::stable_sort(tilings_, {}, &Tiling::time);
    time_orders();
    std::ranges::stable_sort(tilings_, {}, &Tiling::time);
    std::set<decltype(tilings_[0].l1_key())> listed;
    std::set<GemmFamily> families;
    for (const Tiling& tiling : tilings_) {
      if (!tiling.best) break;
      if (ranking_.best.size() < options_.kept && listed.insert(tiling.l1_key()).second)
        ranking_.best.push_back(*tiling.best);
      if (families.insert(tiling.schedule.config.family).second) ranking_.best_of_families.push_back(*tiling.best);
    }
    return ranking_;
  }

 private:
  /// The likeliest of each family, and then all by their estimates, in their first order. The L0 tile matters least, so
  /// an L1 tile's other L0 tiles come last.
  void time_tilings() {
    std::set<GemmFamily> families;
    std::set<decltype(tilings_[0].l1_key())> seen;
    for (Tiling& tiling : tilings_) {
      if (families.insert(tiling.schedule.config.family).second) queue(tiling, 1);
    }
    for (const bool repeats_l1 : {false, true}) {
      for (Tiling& tiling : tilings_) {
        if (!repeats_l1 && !seen.insert(tiling.l1_key()).second) continue;
        const bool is_wanted = seen.size() <= options_.kept || tiling.estimate.least < best_time_;
        if (is_wanted && effort_ + tiling.estimate.effort < kEffortForTilings) queue(tiling, 1);
      }
    }
    flush();
  }

  void time_orders() {
    effort_ = 0;
    for (Tiling& tiling : tilings_) {
      if (tiling.estimate.least >= best_time_) continue;
      const double left = kEffortForOrders - effort_;
      if (options_.is_exhaustive) {
        queue(tiling, SIZE_MAX);
      } else if (tiling.best && left > tiling.estimate.effort) {
        queue(tiling, 1 + static_cast<std::size_t>(left / tiling.estimate.effort));
      }
    }
    flush();
  }

  /// Queues the tiling's next orders, until `count` of them have been timed or queued.
  void queue(Tiling& tiling, std::size_t count) {
    const std::vector<ops::GemmSchedule> all = orders(tiling.schedule, pins_);
    for (; tiling.orders_timed < std::min(count, all.size()); ++tiling.orders_timed) {
      queued_.push_back({&tiling, {all[tiling.orders_timed], 0, {}}});
      effort_ += tiling.estimate.effort;
    }
    if (queued_.size() >= kBatch) flush();
  }

  void flush() {
    options_.progress(fmt::format("{}: {} configurations timed", problem_.shape_text(), ranking_.timed));
    in_parallel(queued_.size(),
                [&](std::size_t job) { queued_[job].second = predict(problem_, queued_[job].second.schedule); });
    for (auto& [tiling, candidate] : queued_) {
      const bool adds_preload = tiling->best && candidate.config().policy > tiling->best->config().policy;
      const bool drops_preload = tiling->best && candidate.config().policy < tiling->best->config().policy;
      const double margin = adds_preload ? 1 + kLeastGain : drops_preload ? 1 / (1 + kLeastGain) : 1.001;
      if (candidate.time * margin < tiling->time()) tiling->best = candidate;
      best_time_ = std::min(best_time_, tiling->time());
    }
    ranking_.timed += std::exchange(queued_, {}).size();
  }

  const Problem& problem_;
  const Pins& pins_;
  const SearchOptions& options_;
  std::vector<Tiling> tilings_;
  std::vector<std::pair<Tiling*, Candidate>> queued_;
  double effort_ = 0;
  double best_time_ = timing::kNever;
  Ranking ranking_;
};

}  // namespace

Ranking search(const Problem& problem, const Pins& pins, const SearchOptions& options) {
  return Search(problem, pins, options).run();
}

}  // namespace tilepod::tune
