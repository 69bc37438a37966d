#include "tune/explanation.hpp"

#include <fmt/format.h>

#include "report/profile.hpp"
#include "tune/prediction.hpp"

namespace tilepod::tune {
namespace {

using report::time_text;

class Explainer {
 public:
  Explainer(const Problem& problem, const Candidate& start, const std::string& start_name, const Ranking& ranking)
      : problem_(problem),
        start_(start),
        start_name_(start_name),
        ranking_(ranking),
        winner_(ranking.best.front()),
        cores_(problem.chip->cube_cores) {}

  std::vector<Reason> run() {
    on_family();
    on_blocks();
    on_alignment();
    on_split();
    on_preload();
    on_swizzle();
    return std::move(reasons_);
  }

 private:
  template <typename... Values>
  void say(const char* rule, fmt::format_string<Values...> format, Values&&... values) {
    reasons_.push_back({rule, fmt::format(format, std::forward<Values>(values)...)});
  }

  /// The winner with one change.
  template <typename Change>
  Candidate changed(Change change) const {
    GemmConfig config = winner_.config();
    config.split_k = 0;
    change(config);
    return predict(problem_, problem_.schedule(config));
  }

  /// The best that the search found in the family, or else the winner's tiles in it.
  Candidate in_family(GemmFamily family) const {
    for (const Candidate& candidate : ranking_.best_of_families) {
      if (candidate.config().family == family) return candidate;
    }
    return changed([family](GemmConfig& config) { config.family = family; });
  }

  void on_family() {
    const GemmConfig& config = winner_.config();
    if (config.family == GemmFamily::Epilogue) {
      say("epilogue", "D = A B + X takes {} with the addition fused on the vector cores, and the product alone {}",
          time_text(winner_.time), time_text(in_family(GemmFamily::Basic).time));
    } else if (config.family == GemmFamily::Basic && !problem_.is_off_512_bytes()) {
      say("basic", "both inner axes are multiples of 512 bytes, so the basic kernel needs no padding");
    }
  }

  void on_blocks() {
    const std::int64_t before = start_.schedule.tasks();
    const std::int64_t after = winner_.schedule.tasks();
    const auto use = [this](std::int64_t tasks) {
      return 100.0 * static_cast<double>(tasks) / static_cast<double>(ops::round_up(tasks, cores_));
    };
    const std::string tile = ops::internal::text_of(winner_.config().l1);
    if (before < cores_) {
      const std::string cure =
          after <= before ? "more would not pay here"
          : winner_.schedule.blocks() > start_.schedule.blocks()
              ? fmt::format("the smaller tile {} keeps {} busy", tile, winner_.schedule.busy_cores())
              : fmt::format("slices of K keep {} busy", winner_.schedule.busy_cores());
      say("too-few-blocks", "{} has too few blocks: {} for {} cube cores, which leaves {} idle; {}", start_name_,
          before, cores_, cores_ - before, cure);
    } else if (use(before) < 90 && use(after) > use(before)) {
      say("last-wave", "the {} blocks of {} fill {:.0f}% of their waves of {} cores, and the {} of {} fill {:.0f}%",
          before, start_name_, use(before), cores_, after, tile, use(after));
    }
  }

  void on_alignment() {
    if (!problem_.is_off_512_bytes()) {
      if (winner_.config().family == GemmFamily::Padding)
        say("padding", "both inner axes are multiples of 512 bytes, so there is nothing to pad; use the basic kernel");
      return;
    }
    std::vector<std::string> axes;
    for (const auto& [name, bytes] : {std::pair{'A', problem_.line_bytes_of_a()}, {'B', problem_.line_bytes_of_b()}}) {
      if (bytes % 512 != 0) axes.push_back(fmt::format("{} has {} bytes", name, bytes));
    }
    const double padded = in_family(GemmFamily::Padding).time;
    const double plain = in_family(GemmFamily::Basic).time;
    say("alignment", "an inner axis is off 512 bytes ({}), which slows its loads; padding {}: {} with it, {} without",
        fmt::join(axes, ", "), padded < plain ? "pays" : "costs more than it saves", time_text(padded),
        time_text(plain));
  }

  void on_split() {
    const GemmConfig& config = winner_.config();
    for (const Candidate* candidate : {&winner_, &start_}) {
      if (candidate->config().family != GemmFamily::SplitK || candidate->config().split_k > 1) continue;
      GemmConfig basic = candidate->config();
      basic.family = GemmFamily::Basic;
      say("split-k-of-1",
          "with the tile {} the Split-K factor is 1, so nothing is split and the reduction is pure cost: {} against {} "
          "for the basic kernel",
          ops::internal::text_of(basic.l1), time_text(candidate->time),
          time_text(predict(problem_, problem_.schedule(basic)).time));
      break;
    }
    if (config.split_k == 1) return;
    const double plain = in_family(GemmFamily::Basic).time;
    say("split-k", "K = {} is split {} ways over {} blocks, which {}: {} against {} for the basic kernel", problem_.k,
        config.split_k, winner_.schedule.blocks(), winner_.time < plain ? "pays" : "does not pay",
        time_text(winner_.time), time_text(plain));
  }

  void on_preload() {
    if (winner_.config().family > GemmFamily::Padding) return;
    const double preloaded = changed([](GemmConfig& config) { config.policy = GemmPolicy::Preload; }).time;
    const double plain = changed([](GemmConfig& config) { config.policy = GemmPolicy::PingPong; }).time;
    if (preloaded * (1 + kLeastGain) < plain) {
      return say("preload", "preload with shuffleK pays: {} against {} with ping-pong", time_text(preloaded),
                 time_text(plain));
    }
    say("no-preload", "preload does not pay: {} against {} with ping-pong{}", time_text(preloaded), time_text(plain),
        winner_.schedule.tasks() <= cores_ ? ", since no core has a second block to load early" : "");
  }

  void on_swizzle() {
    const Candidate usual = changed([](GemmConfig& config) { config.swizzle = {}; });
    if (winner_.time * (1 + kLeastGain) >= usual.time) return;
    say("swizzle", "the swizzle {} takes {}, against {} for {}, the usual start when M is {} than N",
        swizzle_text(winner_.config().swizzle), time_text(winner_.time), time_text(usual.time),
        swizzle_text(usual.config().swizzle), problem_.m > problem_.n ? "greater" : "no greater");
  }

  const Problem& problem_;
  const Candidate& start_;
  const std::string& start_name_;
  const Ranking& ranking_;
  const Candidate& winner_;
  std::int64_t cores_;
  std::vector<Reason> reasons_;
};

}  // namespace

std::vector<Reason> explain(const Problem& problem, const Candidate& start, const std::string& start_name,
                            const Ranking& ranking) {
  return Explainer(problem, start, start_name, ranking).run();
}

}  // namespace tilepod::tune
