#include "tune/prediction.hpp"

#include <bit>
#include <deque>

#include "events/event.hpp"
#include "timing/engine.hpp"
#include "tune/core_loops.hpp"
#include "tune/estimate.hpp"

namespace tilepod::tune {
namespace {

using timing::OpKind;

/// A core's ops are written one block at a time, when it has run out, so that they stay in this machine's caches.
class Simulation {
 public:
  Simulation(const Problem& problem, const ops::GemmSchedule& schedule)
      : problem_(problem),
        schedule_(schedule),
        family_(schedule.config.family),
        a_(Matrix::packed(catalogue_.add_buffer(0), problem.layout_a, problem.m, problem.k, problem.in_bytes())),
        b_(Matrix::packed(catalogue_.add_buffer(0), problem.layout_b, problem.k, problem.n, problem.in_bytes())),
        c_(result(problem.out_bytes())),
        addend_(result(problem.out_bytes())),
        sums_(result(4)),
        engine_(*problem.chip, catalogue_) {}

  Candidate run() {
    const std::int64_t blocks = blocks_of(schedule_);
    const std::int64_t cores = family_ == GemmFamily::Basic ? blocks : 3 * blocks;
    for (std::int64_t core = 0; has_barrier(family_) && core < cores; ++core)
      last_arrival_ = catalogue_.add_post(last_arrival_);
    first_block_post_ = catalogue_.earlier_posts.size();
    for (std::int64_t task = 0; family_ == GemmFamily::Epilogue && task < schedule_.tasks(); ++task)
      catalogue_.add_post(0);
    const std::array operands = {read_from(a_), read_from(b_)};
    for (std::int64_t core = 0; core < cores; ++core) begin(core, blocks, operands);

    while (engine_.next_time() < timing::kNever) {
      timing::Engine::Core& timed = engine_.advance();
      if (timed.is_drained()) go_on(static_cast<Core&>(timed.track()));
    }
    const auto end = [](const Core& core) { return core.timed->clock().at; };
    const double time = end(*std::ranges::max_element(cores_, {}, end));
    return {schedule_, time,
            bound(*std::max_element(
                      cores_.begin(), cores_.begin() + blocks,
                      [&](const Core& a, const Core& b) { return a.busy[timing::kCube] < b.busy[timing::kCube]; }),
                  time)};
  }

 private:
  struct Core : timing::Track {
    std::int64_t number = 0;   // cube cores first
    std::int64_t vector = -1;  // among the vector cores
    std::int64_t next_task = 0;
    bool has_ended = false;
    std::deque<CopyLoop> paddings;
    std::optional<CubeLoop> cube;
    std::optional<EpilogueLoop> epilogue;
    std::unique_ptr<timing::Engine::Core> timed;
  };

  OpWriter writer_of(Core& core) { return {core.ops, catalogue_.forms}; }

  Matrix result(int element_bytes) {
    return {catalogue_.add_buffer(0), MatrixLayout::RowMajor, problem_.n, element_bytes};
  }

  Matrix read_from(const Matrix& operand) {
    if (family_ != GemmFamily::Padding || operand.padded_pitch() == operand.pitch) return operand;
    return {catalogue_.add_buffer(0), operand.layout, operand.padded_pitch(), operand.element_bytes};
  }

  ops::Range share(const Core& core, std::int64_t count, std::int64_t unit = 1) const {
    return ops::split_evenly(count, std::int64_t{2} * schedule_.config.cores, core.vector, unit);
  }

  void pad(Core& core, Matrix padded, Matrix packed, std::int64_t rows, std::int64_t cols) {
    if (padded.buffer == packed.buffer) return;
    const std::int64_t lines = packed.layout == MatrixLayout::RowMajor ? rows : cols;
    padded.layout = packed.layout = MatrixLayout::RowMajor;
    core.paddings.emplace_back(writer_of(core), padded, packed, share(core, lines), packed.pitch);
  }

  void meet(Core& core) {
    const OpWriter out = writer_of(core);
    out.add(OpKind::Barrier, timing::kAllPipes);
    out.add_post(OpKind::Send, timing::kScalar, core.number + 1);
    out.add_post(OpKind::Receive, timing::kScalar, last_arrival_);
  }

  void begin(std::int64_t number, std::int64_t blocks, const std::array<Matrix, 2>& operands) {
    Core& core = cores_.emplace_back();
    const bool is_cube = number < blocks;
    core.number = number;
    core.vector = number - blocks;
    core.next_task = is_cube ? number : core.vector / 2;
    core.order = std::bit_cast<std::uint64_t>(
        events::ActorId{0, 0, is_cube ? events::ActorKind::Cube : events::ActorKind::Vector,
                        static_cast<std::uint32_t>(is_cube ? number : core.vector)});
    core.timed = engine_.make_core(core);
    const OpWriter out = writer_of(core);
    out.add(OpKind::Begin, timing::kScalar, static_cast<std::int64_t>(start_time_of(problem_, schedule_)));
    if (is_cube)
      core.cube.emplace(out, schedule_, number, operands[0], operands[1], problem_.chip->is_a5, CubeLoop::Hooks{});
    if (!is_cube && family_ == GemmFamily::Epilogue) core.epilogue.emplace(out);
    if (!is_cube && family_ == GemmFamily::Padding) {
      pad(core, operands[0], a_, problem_.m, problem_.k);
      pad(core, operands[1], b_, problem_.k, problem_.n);
    }
    if (family_ == GemmFamily::Padding) go_on_padding(core);
    engine_.wake(*core.timed);
  }

  void go_on_padding(Core& core) {
    while (!core.paddings.empty() && core.paddings.front().copy()) core.paddings.pop_front();
    if (core.paddings.empty()) meet(core);
  }

  void go_on(Core& core) {
    if (core.has_ended) return;
    core.timed->forget_ops();
    const OpWriter out = writer_of(core);
    const std::int64_t task = core.next_task;
    if (!core.paddings.empty()) {
      go_on_padding(core);
    } else if (task < schedule_.tasks() && core.cube) {
      if (core.cube->multiply(task, family_ == GemmFamily::SplitK || family_ == GemmFamily::Epilogue ? sums_ : c_)) {
        core.next_task += schedule_.config.cores;
        if (family_ == GemmFamily::Epilogue) out.add_post(OpKind::Send, timing::kFix, first_block_post_ + task);
      }
    } else if (task < schedule_.tasks() && core.epilogue) {
      core.next_task += schedule_.config.cores;
      out.add_post(OpKind::Receive, timing::kScalar, first_block_post_ + task);
      const ops::GemmTask block = schedule_.task(task);
      core.epilogue->apply(c_, sums_, addend_, ops::split_evenly(block.rows, 2, core.vector % 2), block.cols);
    } else {
      const std::int64_t plane = problem_.m * problem_.n;
      if (family_ == GemmFamily::SplitK) meet(core);
      if (family_ == GemmFamily::SplitK && !core.cube)
        add_slices(out, c_, sums_, plane, schedule_.config.split_k, share(core, plane, 256));
      out.add(OpKind::End, timing::kScalar);
      core.has_ended = true;
    }
    engine_.wake(*core.timed);
  }

  std::string bound(const Core& busiest, double time) const {
    const chip::Speeds& speeds = problem_.chip->speeds;
    const auto operand_bytes = static_cast<double>(problem_.operand_bytes());
    const double loading = busiest.busy[timing::kMte2];
    const double start = start_time_of(problem_, schedule_);
    const double inner = std::max({busiest.busy[timing::kCube], busiest.busy[timing::kMte1], loading});
    const std::array<std::pair<double, const char*>, 6> parts = {
        {{busiest.busy[timing::kCube], "cube"},
         {busiest.busy[timing::kMte1], "L1 to L0"},
         {loading, operand_bytes / speeds.hbm_bandwidth > 0.8 * loading ? "HBM" : "loads to L1"},
         {busiest.busy[timing::kFix], "stores"},
         {start, "start"},
         {family_ == GemmFamily::Basic ? 0 : time - start - inner - busiest.busy[timing::kFix], "vector pass"}}};
    return std::ranges::max(parts, {}, &std::pair<double, const char*>::first).second;
  }

  const Problem& problem_;
  ops::GemmSchedule schedule_;
  GemmFamily family_;
  timing::Catalogue catalogue_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  Matrix addend_;
  Matrix sums_;
  timing::Engine engine_;
  std::deque<Core> cores_;
  std::uint32_t last_arrival_ = 0;
  std::uint32_t first_block_post_ = 0;
};

}  // namespace

Candidate predict(const Problem& problem, const ops::GemmSchedule& schedule) {
  return Simulation(problem, schedule).run();
}

}  // namespace tilepod::tune
