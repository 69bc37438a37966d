// All ranks do alike, so one is timed: its peers only answer loads, and signal when it does.
#include "tune/fused_prediction.hpp"

#include <deque>

#include "timing/engine.hpp"
#include "tune/core_loops.hpp"

namespace tilepod::tune {
namespace {

using enum timing::Lane;
using ops::Range;
using ops::internal::kPaddingBlocks;
using ops::internal::kRowsInAPiece;
using timing::OpKind;

/// As ops::internal::Progress: a post for each round and core, and one for each round that the ranks hear of.
struct ProgressPosts {
  std::int64_t cores;
  std::int64_t rounds;
  std::int64_t first_report;
  std::int64_t first_announcement;

  std::int64_t report(std::int64_t round, std::int64_t core) const { return first_report + round * cores + core; }
};

class FusedSimulation {
 public:
  FusedSimulation(const FusedProblem& problem, const FusedPlan& plan)
      : problem_(problem),
        plan_(plan),
        schedule_(problem.fusion == Fusion::AllGather ? plan.schedule : plan.schedule_between_signals()),
        a_(Matrix::packed(catalogue_.add_buffer(0), problem.layout_a, problem.m, problem.k, problem.in_bytes())),
        b_(Matrix::packed(catalogue_.add_buffer(0), problem.layout_b, problem.k, problem.n, problem.in_bytes())),
        c_{catalogue_.add_buffer(0), MatrixLayout::RowMajor, problem.n, problem.out_bytes()},
        engine_(*problem.chip, catalogue_) {
    catalogue_.system = problem.system;
    for (int rank = 0; rank < problem.ranks; ++rank) {
      catalogue_.ranks[rank] = rank;
      windows_.push_back(rank == 0 && problem.fusion != Fusion::AllGather ? c_.buffer : catalogue_.add_buffer(rank));
    }
  }

  double run() {
    const double barrier = barrier_time();
    const bool gathers = problem_.fusion == Fusion::AllGather;
    if (plan_.pads()) gathers ? pad_first() : pad_meanwhile();
    if (gathers) now_ += launch_time(1) + barrier;
    const double vector_start = now_ + launch_time((plan_.vector_blocks + 1) / 2) + (gathers ? 0 : barrier);
    gathers ? add_gather(vector_start) : add_reduction(vector_start);
    const std::size_t vector_cores = cores_.size() - schedule_.busy_cores();
    finish();
    double end = 0;
    for (std::size_t core = 0; core < cores_.size(); ++core)
      end = std::max(end, cores_[core].timed->clock().at + (core < vector_cores ? barrier : 0));
    return end;
  }

 private:
  struct Core : timing::Track {
    /// Writes the next stretch of ops, and returns whether there are more.
    std::function<bool()> go_on;
    std::unique_ptr<timing::Engine::Core> timed;
  };

  double launch_time(std::int64_t ai_cores) const { return timing::start_time(problem_.chip->speeds, ai_cores, false); }

  /// Some ten signals on the device, and a store to the farthest rank.
  double barrier_time() const {
    const chip::Speeds& speeds = problem_.chip->speeds;
    const chip::Tier& tier = problem_.system.tiers[problem_.system.tier_between(0, problem_.ranks - 1)];
    return 10 * (speeds.l2_latency + speeds.atomic) + (tier.links ? tier.links->latency : speeds.link_latency);
  }

  /// `make(writer)` gives the core's `go_on`.
  template <typename Make>
  void add_core(double start, const Make& make) {
    Core& core = cores_.emplace_back();
    core.order = cores_.size();
    core.timed = engine_.make_core(core);
    const OpWriter out(core.ops, catalogue_.forms);
    out.add(OpKind::Begin, kScalar, static_cast<std::int64_t>(start));
    core.go_on = make(out);
    engine_.wake(*core.timed);
  }

  void finish() {
    while (engine_.next_time() < timing::kNever) {
      timing::Engine::Core& timed = engine_.advance();
      auto& core = static_cast<Core&>(timed.track());
      if (!timed.is_drained() || !core.go_on) continue;
      timed.forget_ops();
      bool has_more = true;
      while (has_more && core.ops.entries.empty()) has_more = core.go_on();
      if (!has_more) {
        core.go_on = nullptr;
        OpWriter(core.ops, catalogue_.forms).add(OpKind::End, kScalar);
      }
      engine_.wake(timed);
    }
  }

  Matrix padded(const Matrix& operand) {
    return {catalogue_.add_buffer(0), operand.layout, operand.padded_pitch(), operand.element_bytes};
  }

  static void copy_lines(OpWriter out, Matrix dst, Matrix src, Range own) {
    constexpr std::int64_t kLinesInATile = 8;
    dst.layout = src.layout = MatrixLayout::RowMajor;
    for (std::int64_t line = own.first; line < own.end(); line += kLinesInATile) {
      const Range tile = ops::intersect({line, kLinesInATile}, own);
      out.add(src.transfer(OpKind::Load, kMte2, tile, {0, src.pitch}));
      out.hand_over(kMte2, kMte3, 0);
      out.add(dst.transfer(OpKind::Store, kMte3, tile, {0, src.pitch}));
    }
  }

  /// Pads in rounds; each of `ends` has the lines of A and of B that a round reaches. Returns the blocks' first post.
  std::int64_t add_padding(int blocks, const std::vector<std::array<std::int64_t, 2>>& ends) {
    const Matrix a = std::exchange(a_, plan_.pads_a ? padded(a_) : a_);
    const Matrix b = std::exchange(b_, plan_.pads_b ? padded(b_) : b_);
    const std::int64_t first_post = add_posts(blocks * std::ssize(ends));
    for (int block = 0; block < blocks; ++block) {
      add_core(launch_time((blocks + 1) / 2), [&](OpWriter out) {
        return [=, this, round = std::int64_t{0}]() mutable {
          const auto own_lines = [&](int operand) {
            const std::int64_t first = round > 0 ? ends[round - 1][operand] : 0;
            return ops::split_evenly(Range{first, ends[round][operand] - first}, blocks, block);
          };
          if (plan_.pads_a) copy_lines(out, a_, a, own_lines(0));
          if (plan_.pads_b) copy_lines(out, b_, b, own_lines(1));
          report(out, {first_post + round * blocks + block, 1}, 1);
          return ++round < std::ssize(ends);
        };
      });
    }
    return first_post;
  }

  std::array<std::int64_t, 2> all_lines() const {
    return {a_.layout == MatrixLayout::RowMajor ? problem_.m : problem_.k,
            b_.layout == MatrixLayout::RowMajor ? problem_.k : problem_.n};
  }

  void pad_meanwhile() {
    const int ranks = problem_.fusion == Fusion::ReduceScatter ? problem_.ranks : 1;
    first_padding_post_ = add_padding(plan_.vector_blocks, {plan_.lines_of_first_wave(ranks), all_lines()});
  }

  void pad_first() {
    add_padding(kPaddingBlocks, {all_lines()});
    finish();
    for (const Core& core : cores_) now_ = std::max(now_, core.timed->clock().at);
    cores_.clear();
  }

  /// `after` is called at the end of each task.
  void add_cube_cores(const CubeLoop::Hooks& hooks, const std::function<void(OpWriter, std::int64_t)>& after) {
    const std::int64_t cores = schedule_.busy_cores();
    for (std::int64_t core = 0; core < cores; ++core) {
      add_core(now_ + launch_time(cores), [&](OpWriter out) {
        return [this, out, after, cores, task = core,
                loop = CubeLoop(out, schedule_, core, a_, b_, problem_.chip->is_a5, hooks)]() mutable {
          if (!loop.multiply(task, c_)) return true;
          after(out, task);
          return (task += cores) < schedule_.tasks();
        };
      });
    }
  }

  Matrix on_rank(int rank, Matrix matrix) const {
    matrix.buffer = windows_[rank];
    return matrix;
  }

  /// Each post of the chain comes after those before it.
  std::int64_t add_posts(std::int64_t count) {
    const auto first = static_cast<std::int64_t>(catalogue_.earlier_posts.size());
    for (std::int64_t number = 0; number < count; ++number) catalogue_.add_post(number > 0 ? first + number - 1 : 0);
    return first;
  }

  /// Each of the posts is made once all of the core's transfers have landed.
  static void report(OpWriter out, Range posts, std::int64_t pitch) {
    out.add(OpKind::Barrier, timing::kAllPipes);
    out.add_word_read();
    for (std::int64_t number = 0; number < posts.count; ++number)
      out.add_post(OpKind::Send, kScalar, posts.first + number * pitch);
  }

  void add_gather(double start) {
    const std::int64_t segments = plan_.strips.segments;
    const std::int64_t first_post = add_posts(plan_.chunks() * segments);
    for (std::int64_t block = 0; block < std::min<std::int64_t>(plan_.vector_blocks, plan_.chunks() * segments);
         ++block) {
      add_core(start, [&](OpWriter out) {
        return [=, this, part = block]() mutable {
          const Range bands = plan_.bands_of_chunk(part / segments);
          for (std::int64_t band = bands.first; band < bands.end(); ++band) {
            const Range rows = plan_.strips.strip(band, part % segments);
            if (rows.count == 0) continue;
            const auto owner = static_cast<int>(ops::part_holding(rows.first, problem_.m, problem_.ranks));
            fetch(out, on_rank(owner, a_), rows, plan_.cols_of_chunk(part / segments));
          }
          out.hand_over(kMte2, kMte3, 0);
          const Range arrived{
              plan_.strips.place(bands.first, 0) + part % segments * bands.count * plan_.strips.strip_rows,
              bands.count * plan_.strips.strip_rows};
          out.add(a_.transfer(OpKind::Store, kMte3, arrived, plan_.cols_of_chunk(part / segments)));
          report(out, {first_post + part, 1}, 1);
          return (part += plan_.vector_blocks) < plan_.chunks() * segments;
        };
      });
    }
    const auto task_of = [this](std::int64_t number) { return plan_.strips.fitted(schedule_.task(number)); };
    const auto before_panel = [=, this, seen = std::int64_t{0}](OpWriter out, const ops::GemmTask& task,
                                                                Range depth) mutable {
      if (plan_.chunk_of(task, depth) >= seen) {
        seen = plan_.chunk_of(task, depth) + 1;
        out.add_post(OpKind::Receive, kScalar, first_post + seen * segments - 1);
        out.add_word_read(plan_.vector_blocks);
      }
      return plan_.panels_to_load(task, depth);
    };
    add_cube_cores({task_of, before_panel}, [](OpWriter /*out*/, std::int64_t /*task*/) {});
  }

  static void fetch(OpWriter out, const Matrix& source, Range rows, Range cols) {
    for (std::int64_t row = rows.first; row < rows.end(); row += kRowsInAPiece)
      out.add(source.transfer(OpKind::Load, kMte2, ops::intersect({row, kRowsInAPiece}, rows), cols));
  }

  ProgressPosts add_progress(std::int64_t wanted_cores) {
    const std::int64_t cores = std::min(wanted_cores, schedule_.tasks());
    const std::int64_t rounds = ops::ceil_div(schedule_.tasks(), cores);
    const std::int64_t first_report = add_posts(rounds * cores);
    return {cores, rounds, first_report, add_posts(rounds)};
  }

  /// A core's report stands for its rounds since the last one, and its last for all that are left.
  void report_rounds(OpWriter out, const ProgressPosts& posts, std::int64_t task, std::int64_t first_round) const {
    const std::int64_t end = task + posts.cores >= schedule_.tasks() ? posts.rounds : task / posts.cores + 1;
    report(out, {posts.report(first_round, task % posts.cores), end - first_round}, posts.cores);
  }

  /// A signal to a rank waits as long as the smallest load from it would. The heralds share the ranks out.
  void add_herald(double start, const ProgressPosts& posts, int heralds) {
    add_core(start, [&](OpWriter out) {
      return [=, this, round = std::int64_t{0}]() mutable {
        out.add_post(OpKind::Receive, kScalar, posts.report(round, posts.cores - 1));
        out.add_word_read(posts.cores);
        for (int rank = 1; rank <= ops::ceil_div(problem_.ranks - 1, heralds); ++rank)
          out.add(on_rank(rank, c_).transfer(OpKind::Load, kMte2, {0, 1}, {0, 1}));
        out.add_post(OpKind::Send, kMte2, posts.first_announcement + round);
        return ++round < posts.rounds;
      };
    });
  }

  void await(OpWriter out, const ProgressPosts& posts, std::int64_t task, std::int64_t& rounds_seen) const {
    if (task / posts.cores < rounds_seen) return;
    rounds_seen = task / posts.cores + 1;
    out.add_post(OpKind::Receive, kScalar, posts.first_announcement + rounds_seen - 1);
    out.add_word_read(2 * std::int64_t{problem_.ranks});
  }

  /// As ops::BatchReducer.
  void sum(OpWriter out, Sides& inputs, std::int64_t summer, Range rows, Range cols) const {
    for (std::int64_t row = rows.first; row < rows.end(); row += kRowsInAPiece) {
      const Range piece = ops::intersect({row, kRowsInAPiece}, rows);
      const int side = inputs.claim();
      for (int step = 0; step < problem_.ranks; ++step)
        fetch(out, on_rank(static_cast<int>((summer + step) % problem_.ranks), c_), piece, cols);
      inputs.hand_over(side);
      out.compute(2, problem_.ranks * piece.count * cols.count * (c_.element_bytes == 2 ? 8 : 4));
      inputs.release(side);
      out.hand_over(kVector, kMte3, 0);
      out.add(c_.transfer(OpKind::Store, kMte3, piece, cols));
    }
  }

  /// In a ReduceScatter, the share of the rank that ends last, which is the one whose rows are multiplied latest.
  Range latest_share() const {
    std::vector<double> lateness(problem_.ranks);
    for (std::int64_t number = 0; number < schedule_.tasks(); ++number) {
      const ops::GemmTask task = plan_.dealt_task(number, problem_.ranks);
      for (int rank = 0; rank < problem_.ranks; ++rank) {
        const Range rows = ops::intersect(task.rows, ops::split_evenly(problem_.m, problem_.ranks, rank));
        lateness[rank] += static_cast<double>(rows.count * task.cols.count) * static_cast<double>(number + 1);
      }
    }
    return ops::split_evenly(problem_.m, problem_.ranks, std::ranges::max_element(lateness) - lateness.begin());
  }

  void add_piece_summer(double start, std::int64_t summer, const ProgressPosts& multiplied, Range share) {
    add_core(start, [&](OpWriter out) {
      return [=, this, inputs = Sides(out, kMte2, kVector), number = std::int64_t{0}, piece = summer,
              seen = std::int64_t{0}]() mutable {
        const ops::GemmTask task = plan_.dealt_task(number, problem_.ranks);
        const Range ours = ops::intersect(task.rows, share);
        for (; piece * kRowsInAPiece < ours.count; piece += plan_.summers) {
          await(out, multiplied, number, seen);
          sum(out, inputs, summer, ops::intersect({ours.first + piece * kRowsInAPiece, kRowsInAPiece}, ours),
              task.cols);
        }
        piece -= ops::ceil_div(ours.count, kRowsInAPiece);
        return ++number < schedule_.tasks();
      };
    });
  }

  void add_block_summer(double start, std::int64_t summer, const ProgressPosts& multiplied,
                        const ProgressPosts& summed) {
    add_core(start, [&](OpWriter out) {
      return [=, this, inputs = Sides(out, kMte2, kVector), number = summer, seen = std::int64_t{0}]() mutable {
        const ops::GemmTask task = schedule_.task(number);
        await(out, multiplied, number, seen);
        sum(out, inputs, summer, plan_.rows_reduced_by(0, problem_.ranks, number, task.rows), task.cols);
        report_rounds(out, summed, number, number / summed.cores);
        return (number += summed.cores) < schedule_.tasks();
      };
    });
  }

  void add_fetcher(double start, std::int64_t fetcher, const ProgressPosts& summed) {
    const int others = problem_.ranks - 1;
    add_core(start, [&](OpWriter out) {
      return [=, this, part = fetcher, seen = std::int64_t{0}]() mutable {
        if (part >= schedule_.tasks() * others) return false;
        const auto peer = static_cast<int>(1 + part % others);
        const ops::GemmTask task = schedule_.task(part / others);
        await(out, summed, part / others, seen);
        const Range rows = plan_.rows_reduced_by(peer, problem_.ranks, part / others, task.rows);
        fetch(out, on_rank(peer, c_), rows, task.cols);
        out.hand_over(kMte2, kMte3, 0);
        if (rows.count > 0) out.add(c_.transfer(OpKind::Store, kMte3, rows, task.cols));
        part += plan_.fetchers;
        return true;
      };
    });
  }

  void add_reduction(double start) {
    const bool scatters = problem_.fusion == Fusion::ReduceScatter;
    const ProgressPosts multiplied = add_progress(schedule_.busy_cores());
    const ProgressPosts summed = add_progress(plan_.summers);
    add_herald(start, multiplied, plan_.heralds);
    const Range share = scatters ? latest_share() : Range{};
    for (std::int64_t summer = 0; summer < (scatters ? plan_.summers : summed.cores); ++summer) {
      scatters ? add_piece_summer(start, summer, multiplied, share)
               : add_block_summer(start, summer, multiplied, summed);
    }
    if (!scatters) add_herald(start, summed, 1);
    for (std::int64_t fetcher = 0; fetcher < plan_.fetchers; ++fetcher) add_fetcher(start, fetcher, summed);

    const auto task_of = [=, this](std::int64_t number) {
      return plan_.dealt_task(number, scatters ? problem_.ranks : 1);
    };
    const auto before_panel = [this, loaded = std::int64_t{0}](OpWriter out, const ops::GemmTask& task,
                                                               Range depth) mutable {
      if (plan_.pads() && loaded <= task.panels.count && loaded++ % task.panels.count == 0) {
        out.add_post(OpKind::Receive, kScalar, first_padding_post_ + (loaded == 1 ? 1 : 2) * plan_.vector_blocks - 1);
        out.add_word_read(plan_.vector_blocks);
      }
      return plan_.panels_to_load(task, depth);
    };
    add_cube_cores({task_of, before_panel},
                   [=, this, reported = std::int64_t{0}](OpWriter out, std::int64_t task) mutable {
                     const std::int64_t wave = task / multiplied.cores;
                     if (task + multiplied.cores >= schedule_.tasks() || plan_.ends_chunk(wave))
                       report_rounds(out, multiplied, task, std::exchange(reported, wave + 1));
                   });
  }

  const FusedProblem& problem_;
  const FusedPlan& plan_;
  ops::GemmSchedule schedule_;
  timing::Catalogue catalogue_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  std::vector<std::uint32_t> windows_;  // by rank
  timing::Engine engine_;
  std::deque<Core> cores_;
  std::int64_t first_padding_post_ = 0;
  double now_ = 0;  // when the last kernel before the two halves ends
};

}  // namespace

double predict(const FusedProblem& problem, const FusedPlan& plan) { return FusedSimulation(problem, plan).run(); }

}  // namespace tilepod::tune
