// The product of runs of rows, each with a matrix of its own, as the experts of a rank need it.
#pragma once

#include "tilepod/ops/gemm.hpp"
#include "utils/debug/asc_printf.h"

namespace tilepod::ops {

/// A is row-major with up to `m` rows of k, and C likewise of n. B is one packed k x n matrix after the other.
struct GroupedProblem {
  int64_t groups;
  int64_t m;
  int64_t n;
  int64_t k;
  MatrixLayout layout_b = MatrixLayout::RowMajor;
};

namespace internal {

struct GroupedLaunch {
  Multiplication multiplication;
  uint64_t c;
  uint64_t counts;
  int64_t groups;
  int64_t elements_of_b;  // in each group

  AICORE int64_t rows_of(int64_t group) const { return reinterpret_cast<__gm__ int32_t*>(counts)[group]; }
};

/// The blocks of all groups are numbered in one row, so the cores stay evenly loaded. A task's slice is its group.
class GroupedBlocks {
 public:
  AICORE explicit GroupedBlocks(const GroupedLaunch& work)
      : work_(work), group_schedule_(work.multiplication.schedule) {
    const GemmSchedule& whole = work.multiplication.schedule;
    int64_t rows = 0;
    for (int64_t group = 0; group < work.groups; ++group) {
      rows += work.rows_of(group);
      if (work.rows_of(group) < 0 || rows > whole.problem.m) {
        complain(group, rows);
        count_ = 0;
        return;
      }
      count_ += ceil_div(work.rows_of(group), whole.config.l1.m) * whole.blocks_across();
    }
    group_schedule_.problem.m = work.rows_of(0);
  }

  AICORE int64_t count() const { return count_; }

  /// The numbers must not go down.
  AICORE GemmTask task(int64_t number) {
    while (number >= first_task_ + group_schedule_.tasks()) {
      first_task_ += group_schedule_.tasks();
      first_row_ += group_schedule_.problem.m;
      group_schedule_.problem.m = work_.rows_of(++group_);
    }
    GemmTask task = group_schedule_.task(number - first_task_);
    task.rows.first += first_row_;
    task.slice = group_;
    return task;
  }

  template <typename Left, typename Right>
  AICORE void load(const Left& a, const Right& b, int side, const GemmTask& task, Range depth) const {
    a.load(side, task.rows, depth);
    b.load(side, depth, task.cols, task.slice * work_.elements_of_b);
  }

  template <typename Out, typename Sums>
  AICORE void store(__gm__ Out* c, Sums& sums, GemmTask task) const {
    task.slice = 0;
    PlainBlocks{group_schedule_}.store(c, sums, task);
  }

 private:
  AICORE void complain(int64_t group, int64_t rows) const {
    if (get_block_idx() != 0) return;
    printf("grouped GEMM: group %lld has %lld rows, which makes %lld so far, but A has 0 to %lld\n",
           static_cast<long long>(group), static_cast<long long>(work_.rows_of(group)), static_cast<long long>(rows),
           static_cast<long long>(work_.multiplication.schedule.problem.m));
    trap();
  }

  const GroupedLaunch& work_;
  GemmSchedule group_schedule_;
  int64_t count_ = 0;
  int64_t group_ = 0;
  int64_t first_task_ = 0;
  int64_t first_row_ = 0;
};

template <typename In, typename Out>
__global__ __cube__ AICORE void grouped_gemm(Packed<GroupedLaunch> packed) {
  const GroupedLaunch& work = packed.get();
  multiply_all<In>(work.multiplication, GroupedBlocks(work), reinterpret_cast<__gm__ Out*>(work.c));
}

}  // namespace internal

/// It takes the types of Gemm, and the basic family. Throws ops::Error.
template <typename In, typename Out = ProductOf<In>>
class GroupedGemm {
 public:
  explicit GroupedGemm(const GroupedProblem& problem, const GemmConfig& config = {})
      : groups_(problem.groups),
        schedule_(internal::schedule_on_this_chip<In, Out>(
            {problem.m, problem.n, problem.k, MatrixLayout::RowMajor, problem.layout_b}, config)) {
    constexpr int64_t kMostGroups = 4096;
    if (groups_ < 1 || groups_ > kMostGroups)
      internal::refuse("grouped GEMM: there are ", groups_, " groups, but must be 1 to ", kMostGroups);
    if (config.family != GemmFamily::Basic) internal::refuse("grouped GEMM: the family must be Basic");
  }

  /// `counts` lies on the device, and holds each group's rows. They may add up to less than m, and the rest of C then
  /// stays as it is. More stops the kernel with a message.
  void launch(aclrtStream stream, const In* a, const In* b, const int32_t* counts, Out* c) const {
    const GemmProblem& problem = schedule_.problem;
    if (counts == nullptr) internal::refuse("grouped GEMM: the counts are null");
    const internal::GroupedLaunch work{internal::multiplication_of(schedule_, a, b, c), reinterpret_cast<uint64_t>(c),
                                       reinterpret_cast<uint64_t>(counts), groups_,
                                       stored_elements<In>(problem.layout_b, problem.k, problem.n)};
    const int64_t most_blocks = smaller(schedule_.blocks_down() + groups_ - 1, problem.m) * schedule_.blocks_across();
    const auto cores = static_cast<int>(smaller(schedule_.config.cores, most_blocks));
    internal::grouped_gemm<In, Out><<<cores, nullptr, stream>>>(pack(work));
  }

 private:
  int64_t groups_;
  GemmSchedule schedule_;
};

}  // namespace tilepod::ops
