// The loops of the library's GEMM, as ops. A test holds each to the times of the running kernel.
#pragma once

#include <functional>

#include "tilepod/ops/fused/plan.hpp"
#include "tune/matrix.hpp"
#include "tune/op_writer.hpp"

namespace tilepod::tune {

/// As ops::internal::CubeLoop.
class CubeLoop {
 public:
  /// What a fused operator does otherwise. Either may be empty.
  struct Hooks {
    std::function<ops::GemmTask(std::int64_t)> task_of{};
    /// It may wait, and returns what to load.
    std::function<ops::internal::Panels(OpWriter, const ops::GemmTask&, ops::Range depth)> before_panel{};
  };

  CubeLoop(OpWriter out, const ops::GemmSchedule& schedule, std::int64_t core, const Matrix& a, const Matrix& b,
           bool is_on_a5, Hooks hooks)
      : out_(out), schedule_(schedule), core_(core), a_(a), b_(b), is_on_a5_(is_on_a5), hooks_(std::move(hooks)) {}

  /// Writes the next stretch of the task. Returns whether that was its last.
  bool multiply(std::int64_t number, const Matrix& c);

 private:
  ops::GemmTask task_of(std::int64_t number) const {
    return hooks_.task_of ? hooks_.task_of(number) : schedule_.task(number);
  }
  void load(const Matrix& operand, ops::Range rows, ops::Range cols);
  int load_panel(const ops::GemmTask& task, std::int64_t step);
  void add_panel(const ops::GemmTask& task, std::int64_t step, int panel_side);

  OpWriter out_;
  const ops::GemmSchedule& schedule_;
  std::int64_t core_;
  Matrix a_;
  Matrix b_;
  bool is_on_a5_;
  Hooks hooks_;
  Sides panels_{out_, timing::kMte2, timing::kMte1};
  Sides slices_{out_, timing::kMte1, timing::kCube};
  int loaded_side_ = -1;
  std::int64_t step_ = 0;
};

/// As ops::copy_rows, between two row-major matrices.
class CopyLoop {
 public:
  CopyLoop(OpWriter out, const Matrix& dst, const Matrix& src, ops::Range rows, std::int64_t cols)
      : out_(out), dst_(dst), src_(src), rows_(rows), cols_(cols) {}

  /// Writes the next stretch. Returns whether that was the last.
  bool copy();

 private:
  void store_loaded();

  OpWriter out_;
  Matrix dst_;
  Matrix src_;
  ops::Range rows_;
  std::int64_t cols_;
  std::int64_t next_tile_ = 0;
  std::optional<timing::Op> loaded_;
  int side_ = 0;
};

/// As ops::Reducer, for `slices` planes of `plane` elements.
void add_slices(OpWriter out, const Matrix& c, const Matrix& sums, std::int64_t plane, int slices, ops::Range elements);

/// As ops::internal::EpilogueLoop, with an addend.
class EpilogueLoop {
 public:
  explicit EpilogueLoop(OpWriter out) : out_(out) {}

  void apply(const Matrix& d, const Matrix& sums, const Matrix& addend, ops::Range rows, ops::Range cols);

 private:
  OpWriter out_;
  Sides inputs_{out_, timing::kMte2, timing::kVector};
  Sides outputs_{out_, timing::kVector, timing::kMte3};
};

}  // namespace tilepod::tune
