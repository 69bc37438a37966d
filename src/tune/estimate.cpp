#include "tune/estimate.hpp"

#include <cmath>

#include "timing/engine.hpp"
#include "tune/matrix.hpp"

namespace tilepod::tune {
namespace {

/// The time for which a task keeps each part of a core busy, in nanoseconds.
struct Busy {
  double cube = 0;
  double moves = 0;
  double loads = 0;
  double wasted_loads = 0;
  double store = 0;
  double lines = 0;  // that it reads from L2
  double slices = 0;

  double most() const { return std::max({cube, moves, loads}); }
};

class Estimator {
 public:
  Estimator(const Problem& problem, const ops::GemmSchedule& schedule)
      : problem_(problem),
        config_(schedule.config),
        speeds_(problem.chip->speeds),
        start_(start_time_of(problem, schedule)),
        cycle_(1000 / speeds_.clock),
        a_(operand(problem.layout_a, problem.m, problem.k)),
        b_(operand(problem.layout_b, problem.k, problem.n)) {}

  Estimate run() const {
    const auto cores = static_cast<double>(config_.cores);
    const std::int64_t whole_down = problem_.m / config_.l1.m;
    const std::int64_t whole_across = problem_.n / config_.l1.n;
    // The blocks come in up to four sizes. Each core gets its share of those that are at least as large as any one.
    std::vector<std::pair<Busy, std::int64_t>> kinds;
    for (const auto& [rows, down] :
         {std::pair<std::int64_t, std::int64_t>{config_.l1.m, whole_down}, {problem_.m % config_.l1.m, 1}}) {
      for (const auto& [cols, across] :
           {std::pair<std::int64_t, std::int64_t>{config_.l1.n, whole_across}, {problem_.n % config_.l1.n, 1}}) {
        if (rows * cols * down * across > 0) kinds.emplace_back(task_of(rows, cols), down * across * config_.split_k);
      }
    }
    std::ranges::sort(kinds, std::greater(), [](const auto& kind) { return kind.first.most(); });
    Busy all;
    double least = 0;
    double likely = 0;
    double mean = 0;
    std::int64_t tasks = 0;
    for (const auto& [busy, count] : kinds) {
      const auto waves = static_cast<double>(ops::ceil_div(tasks += count, config_.cores));
      const auto many = static_cast<double>(count);
      const double usual = std::max(busy.most(), busy.loads + busy.wasted_loads) + busy.store / 2;
      least = std::max(least, waves * busy.most() * shortest_slice_share());
      likely = std::max(likely, waves * usual);
      mean += many * usual / cores;
      all.cube += many * busy.cube;
      all.loads += many * busy.loads;
      all.lines += many * busy.lines;
      all.slices += many * busy.slices;
    }

    const auto operand_bytes = static_cast<double>(problem_.operand_bytes());
    const double from_hbm = operand_bytes / speeds_.hbm_bandwidth;
    least = std::max({least, all.cube / cores, all.loads / cores, from_hbm});
    likely = std::max(
        {(likely + std::max(likely, mean)) / 2, mean, all.lines * speeds_.l2_line / speeds_.l2_bandwidth, from_hbm});
    const Busy& first = kinds.front().first;
    const double fill =
        first.most() / static_cast<double>(ops::ceil_div(problem_.k, std::int64_t{config_.l1.k} * config_.split_k));
    const double misses =
        operand_bytes / speeds_.l2_line * speeds_.l1_hbm_line / std::min(cores, static_cast<double>(tasks));
    return {start_ + least, start_ + likely + fill / 2 + first.store / 2 + misses / 2 + vector_pass(operand_bytes),
            effort_of(all, static_cast<double>(tasks), operand_bytes)};
  }

 private:
  double effort_of(const Busy& all, double tasks, double operand_bytes) const {
    constexpr double kOpsOfSetUp = 20'000;
    constexpr double kOpsInSlice = 10;
    constexpr double kOpsInTask = 20;
    constexpr double kOpsInLine = 0.25;  // that is stored, or loaded for the first time
    const auto stored_rows = static_cast<double>(problem_.m * ops::ceil_div(problem_.n, config_.l1.n));
    const double stored_lines = static_cast<double>(problem_.m * problem_.n * problem_.out_bytes()) / speeds_.l2_line;
    const double padded_lines =
        config_.family != GemmFamily::Padding ? 0 : static_cast<double>(problem_.padded_bytes()) / speeds_.l2_line;
    const double lines = operand_bytes / speeds_.l2_line + 4 * padded_lines +
                         (problem_.n > config_.l1.n ? std::max(stored_rows, stored_lines) : stored_lines);
    return kOpsOfSetUp + kOpsInSlice * all.slices + kOpsInTask * tasks + all.lines / 20 + kOpsInLine * lines +
           3 * vector_pass(operand_bytes);
  }

  Matrix operand(MatrixLayout layout, std::int64_t rows, std::int64_t cols) const {
    Matrix matrix = Matrix::packed(0, layout, rows, cols, problem_.in_bytes());
    if (config_.family == GemmFamily::Padding) matrix.pitch = matrix.padded_pitch();
    return matrix;
  }

  /// The shortest slice of K, as a share of the mean one, less a small margin.
  double shortest_slice_share() const {
    const std::int64_t panels = ops::ceil_div(problem_.k, config_.l1.k);
    const std::int64_t depth = panels / config_.split_k * config_.l1.k - (panels * config_.l1.k - problem_.k);
    return 0.98 * static_cast<double>(depth * config_.split_k) / static_cast<double>(problem_.k);
  }

  Busy task_of(std::int64_t rows, std::int64_t cols) const {
    Busy busy;
    add_panels(busy, rows, cols, config_.l1.k, problem_.k / config_.l1.k);
    add_panels(busy, rows, cols, problem_.k % config_.l1.k, 1);
    const int bytes =
        config_.family == GemmFamily::SplitK || config_.family == GemmFamily::Epilogue ? 4 : problem_.out_bytes();
    const Matrix c{0, MatrixLayout::RowMajor, problem_.n, bytes};
    const timing::Op store = c.transfer(timing::OpKind::Store, timing::kFix, {0, rows}, {config_.l1.n, cols});
    busy.store = timing::port_cycles(speeds_, store, timing::requests_of(speeds_, store).count) * cycle_;
    return busy;
  }

  void add_panels(Busy& busy, std::int64_t rows, std::int64_t cols, std::int64_t depth, std::int64_t count) const {
    if (depth == 0) return;
    const double panels = static_cast<double>(count) / config_.split_k;
    const int bytes = problem_.in_bytes();
    const auto slices = static_cast<double>(ops::ceil_div(depth, config_.l0.k));
    const auto m = static_cast<double>(ops::round_up(rows, 16));
    const auto n = static_cast<double>(ops::round_up(cols, 16));
    const auto k = static_cast<double>(depth);
    const double rate = timing::cube_rate(speeds_, bytes);
    busy.slices += panels * slices;
    busy.cube += panels * (slices * speeds_.cube_start + m * n * k / rate) * cycle_;
    busy.moves += panels * k * bytes * (m / speeds_.l0a_rate + n / speeds_.l0b_rate) * cycle_;
    // The second tile along each axis shows how its rows lie in the lines.
    const ops::Range along_k{problem_.k > config_.l1.k ? config_.l1.k : 0, depth};
    for (timing::Op load :
         {a_.transfer(timing::OpKind::Load, timing::kMte2, {problem_.m > rows ? config_.l1.m : 0, rows}, along_k),
          b_.transfer(timing::OpKind::Load, timing::kMte2, along_k, {problem_.n > cols ? config_.l1.n : 0, cols})}) {
      load.traits = timing::kToL1;
      const double requests = timing::requests_of(speeds_, load).count;
      const timing::Op joined = timing::joined_rows(load);
      const double least =
          timing::port_cycles(speeds_, load, joined.rows * std::ceil(joined.row_bytes / speeds_.l2_line));
      busy.loads += panels * least * cycle_;
      busy.wasted_loads += panels * (timing::port_cycles(speeds_, load, requests) - least) * cycle_;
      busy.lines += panels * requests;
    }
  }

  double vector_pass(double operand_bytes) const {
    if (config_.family == GemmFamily::Padding) return operand_bytes / speeds_.hbm_bandwidth / 2;
    const auto plane = static_cast<double>(4 * problem_.m * problem_.n);
    return config_.family == GemmFamily::SplitK ? plane * (config_.split_k + 1) / speeds_.l2_bandwidth : 0;
  }

  const Problem& problem_;
  const GemmConfig& config_;
  const chip::Speeds& speeds_;
  double start_;
  double cycle_;
  Matrix a_;
  Matrix b_;
};

}  // namespace

std::int64_t blocks_of(const ops::GemmSchedule& schedule) {
  return has_barrier(schedule.config.family) ? schedule.config.cores : schedule.busy_cores();
}

double start_time_of(const Problem& problem, const ops::GemmSchedule& schedule) {
  return timing::start_time(problem.chip->speeds, blocks_of(schedule), schedule.config.family != GemmFamily::Basic);
}

Estimate estimate(const Problem& problem, const ops::GemmSchedule& schedule) {
  return Estimator(problem, schedule).run();
}

}  // namespace tilepod::tune
