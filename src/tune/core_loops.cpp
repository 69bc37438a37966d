#include "tune/core_loops.hpp"

namespace tilepod::tune {
namespace {

using enum timing::Lane;
using ops::Range;
using ops::round_up;
using timing::OpKind;

// Of the vector cores' tiles.
constexpr std::int64_t kTileRows = 16;
constexpr std::int64_t kTileCols = 256;
constexpr std::int64_t kSumBytes = 4;
/// A loop is written this many steps at a time, so that the ops that wait to be timed stay few.
constexpr std::int64_t kStepsInAStretch = 256;

template <typename Visit>
void for_each_tile(Range rows, Range cols, Visit visit) {
  for (std::int64_t row = rows.first; row < rows.end(); row += kTileRows) {
    for (std::int64_t col = cols.first; col < cols.end(); col += kTileCols) {
      visit(Range{row, std::min(kTileRows, rows.end() - row)}, Range{col, std::min(kTileCols, cols.end() - col)});
    }
  }
}

}  // namespace

void CubeLoop::load(const Matrix& operand, Range rows, Range cols) {
  const bool fits =
      is_on_a5_ || operand.layout == MatrixLayout::Nz || operand.pitch <= ops::internal::kMostPitchOnThe910;
  timing::Op load = operand.transfer(OpKind::Load, kMte2, rows, cols);
  load.traits = timing::kToL1 | (fits ? 0 : timing::kRowByRow);
  out_.add(load);
}

int CubeLoop::load_panel(const ops::GemmTask& task, std::int64_t step) {
  const Range depth = schedule_.panel(task, step, core_);
  const int side = panels_.claim();
  const auto parts = hooks_.before_panel ? hooks_.before_panel(out_, task, depth)
                                         : ops::internal::Panels{task.rows, depth, depth, task.cols};
  load(a_, parts.rows_of_a, parts.cols_of_a);
  load(b_, parts.rows_of_b, parts.cols_of_b);
  panels_.publish(side);
  return side;
}

void CubeLoop::add_panel(const ops::GemmTask& task, std::int64_t step, int panel_side) {
  const std::int64_t bytes = a_.element_bytes;
  const std::int64_t depth = schedule_.panel(task, step, core_).count;
  const std::int64_t rows = round_up(task.rows.count, 16);
  const std::int64_t cols = round_up(task.cols.count, 16);
  panels_.take(panel_side);
  for (std::int64_t first = 0; first < depth; first += schedule_.config.l0.k) {
    const std::int64_t terms = round_up(std::min<std::int64_t>(schedule_.config.l0.k, depth - first), 32 / bytes);
    const int side = slices_.claim();
    out_.add({OpKind::Move, kMte1, 0, timing::kToL0A, 0, static_cast<std::uint64_t>(rows * terms * bytes)});
    out_.add(OpKind::Move, kMte1, terms * cols * bytes);
    slices_.hand_over(side);
    if (bytes > 1 && step == 0 && first == 0) out_.hand_over(kFix, kCube, timing::kUnitFlagId);
    out_.add(OpKind::Multiply, kCube, rows * cols * terms, static_cast<int>(bytes));
    if (rows / 16 * (cols / 16) < 10) out_.add(OpKind::Barrier, kCube);
    slices_.release(side);
  }
  panels_.release(panel_side);
}

bool CubeLoop::multiply(std::int64_t number, const Matrix& c) {
  const ops::GemmTask task = task_of(number);
  const std::int64_t next = number + schedule_.config.cores;
  const bool preloads = schedule_.config.policy == GemmPolicy::Preload && next < schedule_.tasks();
  if (loaded_side_ < 0) loaded_side_ = load_panel(task, 0);
  for (std::int64_t step = step_; step < std::min(step_ + kStepsInAStretch, task.panels.count); ++step) {
    const int side = loaded_side_;
    if (step + 1 < task.panels.count) {
      loaded_side_ = load_panel(task, step + 1);
    } else {
      loaded_side_ = preloads ? load_panel(task_of(next), 0) : -1;
    }
    add_panel(task, step, side);
  }
  if ((step_ += kStepsInAStretch) < task.panels.count) return false;
  step_ = 0;
  const bool uses_unit_flag = a_.element_bytes > 1;
  out_.hand_over(kCube, kFix, uses_unit_flag ? timing::kUnitFlagId : 0);
  out_.add(c.transfer(OpKind::Store, kFix, {task.slice * schedule_.problem.m + task.rows.first, task.rows.count},
                      task.cols));
  if (!uses_unit_flag) out_.hand_over(kFix, kCube, 0);
  return true;
}

void CopyLoop::store_loaded() {
  out_.wait(kMte2, kMte3, side_);
  out_.add(OpKind::Barrier, kAllPipes);
  out_.add(*loaded_);
}

bool CopyLoop::copy() {
  constexpr std::int64_t kTileBytes = 32 << 10;
  const std::int64_t tile_cols = kTileBytes / kTileRows / src_.element_bytes;
  const std::int64_t across = ops::ceil_div(cols_, tile_cols);
  const std::int64_t tiles = ops::ceil_div(rows_.count, kTileRows) * across;
  for (const std::int64_t end = std::min(next_tile_ + kStepsInAStretch, tiles); next_tile_ < end; ++next_tile_) {
    const Range rows = ops::intersect({rows_.first + next_tile_ / across * kTileRows, kTileRows}, rows_);
    const Range cols = ops::intersect({next_tile_ % across * tile_cols, tile_cols}, {0, cols_});
    if (loaded_) store_loaded();
    out_.add(src_.transfer(OpKind::Load, kMte2, rows, cols));
    out_.set(kMte2, kMte3, side_ ^ 1);
    if (loaded_) out_.hand_over(kMte3, kMte2, side_);
    loaded_ = dst_.transfer(OpKind::Store, kMte3, rows, cols);
    side_ ^= 1;
  }
  if (next_tile_ < tiles || !loaded_) return next_tile_ == tiles;
  store_loaded();
  out_.hand_over(kMte3, kMte2, side_);
  return true;
}

void add_slices(OpWriter out, const Matrix& c, const Matrix& sums, std::int64_t plane, int slices, Range elements) {
  Sides inputs(out, kMte2, kVector);
  Sides results(out, kMte2, kMte3, 2);
  const auto add_tile = [&](std::int64_t first, std::int64_t count) {
    const int result_side = results.claim();
    out.add(sums.transfer(OpKind::Load, kMte2, {0, 1}, {first, count}));
    out.hand_over(kMte2, kVector, 2);
    for (int slice = 1; slice < slices; ++slice) {
      const int side = inputs.claim();
      out.add(sums.transfer(OpKind::Load, kMte2, {0, 1}, {slice * plane + first, count}));
      inputs.hand_over(side);
      out.compute(2, count * kSumBytes);
      inputs.release(side);
    }
    if (c.element_bytes != kSumBytes) out.compute(1, count * kSumBytes);
    out.hand_over(kVector, kMte3, 0);
    out.add(c.transfer(OpKind::Store, kMte3, {0, 1}, {first, count}));
    results.release(result_side);
  };
  const std::int64_t tail = elements.count % kTileCols;
  for (std::int64_t first = elements.first; first < elements.end() - tail; first += kTileRows * kTileCols) {
    add_tile(first, std::min(kTileRows * kTileCols, elements.end() - tail - first));
  }
  if (tail > 0) add_tile(elements.end() - tail, tail);
}

void EpilogueLoop::apply(const Matrix& d, const Matrix& sums, const Matrix& addend, Range rows, Range cols) {
  for_each_tile(rows, cols, [&](Range tile_rows, Range tile_cols) {
    const std::int64_t bytes = tile_rows.count * tile_cols.count * kSumBytes;
    const int side = inputs_.claim();
    out_.add(sums.transfer(OpKind::Load, kMte2, tile_rows, tile_cols));
    out_.add(addend.transfer(OpKind::Load, kMte2, tile_rows, tile_cols));
    inputs_.hand_over(side);
    if (d.element_bytes != kSumBytes) out_.compute(1, bytes);
    out_.compute(2, bytes);
    const int output_side = outputs_.claim();
    out_.compute(1, bytes);
    inputs_.release(side);
    outputs_.hand_over(output_side);
    out_.add(d.transfer(OpKind::Store, kMte3, tile_rows, tile_cols));
    outputs_.release(output_side);
  });
}

}  // namespace tilepod::tune
