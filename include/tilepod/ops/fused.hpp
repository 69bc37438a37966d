// A GEMM and a collective at once, on cube and vector cores and two streams. All ranks make and launch an operator
// together. A launch is ordered within the team's stream like any kernel. Bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/fused/gather_kernels.hpp"
#include "tilepod/ops/fused/reduce_kernels.hpp"
#include "tilepod/ops/gemm.hpp"

namespace tilepod::ops {

/// The first two give a part of the result, and are for measuring how much the overlap hides.
enum class FusedMode : uint8_t { ComputeOnly, CommunicationOnly, Sequential, Overlapped };

struct FusedConfig {
  GemmConfig gemm{};       // of the basic family
  int vector_blocks = 40;  // as many as every chip has
};

namespace internal {

/// Where both operands run along K, a tall tile loads as fast as the GEMM's wide one, and less of it hangs over the
/// last column of a narrow product.
template <typename In>
GemmConfig with_default_tile(const GemmProblem& problem, GemmConfig config) {
  const bool runs_along_k = problem.layout_a == MatrixLayout::RowMajor && problem.layout_b == MatrixLayout::ColumnMajor;
  const bool is_free = config.l1.m == 0 && config.l1.n == 0 && config.l1.k == 0 && config.l0.k == 0;
  if (sizeof(In) == 2 && runs_along_k && is_free) config.l1 = {256, 128, 256};
  return config;
}

template <typename In, typename Out>
class Fused {
 public:
  const GemmSchedule& schedule() const { return schedule_; }

 protected:
  Fused(Team& team, Operation operation, const GemmProblem& problem, const FusedConfig& config)
      : team_(team),
        schedule_(schedule_on_this_chip<In, Out>(problem, with_default_tile<In>(problem, config.gemm))),
        vector_blocks_(config.vector_blocks) {
    call_.fields[kOperation] = operation;
    if (config.gemm.family != GemmFamily::Basic) refuse(name(), ": the GEMM's family must be Basic");
    check_vector_blocks(name(), vector_blocks_);
  }

  const char* name() const { return name_of_value(kOperation, call_.fields[kOperation]); }

  int64_t offset_of(const char* what, const void* place, int64_t bytes) const {
    const int64_t offset = team_.offset_in_window(place, bytes);
    if (offset < 0) refuse(name(), ": the ", bytes, " bytes of ", what, " must lie in the window; use Team::allocate");
    return offset;
  }

  /// Signals that only this device sees.
  uint64_t allocate_local_signals(int64_t words) {
    local_signals_ = DeviceArray<int32_t>(words);
    clear(local_signals_.data(), words);
    return reinterpret_cast<uint64_t>(local_signals_.data());
  }

  /// Each half is called with its stream.
  template <typename First, typename Second>
  void run(FusedMode mode, FusedMode only_first, First first, Second second) const {
    if (mode > FusedMode::Overlapped) refuse(name(), ": ", static_cast<int>(mode), " is no FusedMode");
    aclrtStream stream = team_.stream();
    if (mode == FusedMode::Overlapped) {
      forked_.order(stream, side_stream_.get());
      first(side_stream_.get());
      second(stream);
      joined_.order(side_stream_.get(), stream);
      return;
    }
    if (mode == FusedMode::Sequential || mode == only_first) first(stream);
    if (mode != only_first) second(stream);
  }

  Team& team_;
  GemmSchedule schedule_;
  int vector_blocks_;
  Call call_{};

 private:
  DeviceArray<int32_t> local_signals_;
  Stream side_stream_;
  Event forked_;
  Event joined_;
};

template <typename In, typename Out>
class FusedReduction : public Fused<In, Out> {
 protected:
  FusedReduction(Team& team, Operation operation, const GemmProblem& problem, const FusedConfig& config)
      : Fused<In, Out>(team, operation, problem, config) {
    const GemmSchedule& schedule = this->schedule_;
    work_.links = team.links();
    // The cube cores never wait for room.
    work_.queue_capacity = 1;
    while (work_.queue_capacity * schedule.busy_cores() < schedule.tasks()) work_.queue_capacity *= 2;
    work_.queues = this->allocate_local_signals(schedule.busy_cores() * ReadyQueue::words_for(work_.queue_capacity));
    int32_t* arrivals = team.allocate_signals((schedule.tasks() + 1) * kSignalWords);
    work_.arrivals = reinterpret_cast<uint64_t>(arrivals);

    int64_t* fields = this->call_.fields;
    fields[kType] = type_code<Out>();
    fields[kRows] = problem.m;
    fields[kCols] = problem.n;
    fields[kBlockRows] = schedule.config.l1.m;
    fields[kBlockCols] = schedule.config.l1.n;
    fields[kSwizzle] = int64_t{2} * schedule.config.swizzle.offset + schedule.config.swizzle.direction;
    fields[kSignals] = team.offset_in_window(arrivals, 0);
  }

  void launch_on(const In* a, const In* b, Out* product, Out* share, FusedMode mode) const {
    const GemmSchedule& schedule = this->schedule_;
    ProductReduction work = work_;
    work.multiplication = multiplication_of(schedule, a, b, product);
    work.call = this->call_;
    work.call.fields[kDestination] =
        this->offset_of("C", product, schedule.problem.m * schedule.problem.n * sizeof(Out));
    work.call.seal();
    work.product = reinterpret_cast<uint64_t>(product);
    work.share = reinterpret_cast<uint64_t>(share);
    work.is_overlapped = mode == FusedMode::Overlapped;
    if (GemmConfig& config = work.multiplication.schedule.config;
        work.is_overlapped && config.policy != GemmPolicy::Preload) {
      // The next block's first tile then loads while the pipes drain for the signal.
      config.policy = GemmPolicy::Preload;
      config.shuffles_k = false;
    }
    this->run(
        mode, FusedMode::ComputeOnly,
        [&](aclrtStream stream) {
          multiply_for_reduction<In, Out><<<schedule.busy_cores(), nullptr, stream>>>(pack(work));
        },
        [&](aclrtStream stream) { reduce_products<Out><<<this->vector_blocks_, nullptr, stream>>>(pack(work)); });
  }

 private:
  ProductReduction work_{};
};

}  // namespace internal

/// Every rank multiplies its own A and B, whose K may differ, and gets the sum of all products.
template <typename In, typename Out = ProductOf<In>>
class GemmAllReduce : public internal::FusedReduction<In, Out> {
 public:
  GemmAllReduce(Team& team, const GemmProblem& problem, const FusedConfig& config = {})
      : internal::FusedReduction<In, Out>(team, internal::kGemmAllReduce, problem, config) {}

  /// `c` lies in the window.
  void launch(const In* a, const In* b, Out* c, FusedMode mode = FusedMode::Overlapped) const {
    this->launch_on(a, b, c, nullptr, mode);
  }
};

/// The same, but a rank gets only its own rows of the sum.
template <typename In, typename Out = ProductOf<In>>
class GemmReduceScatter : public internal::FusedReduction<In, Out> {
 public:
  GemmReduceScatter(Team& team, const GemmProblem& problem, const FusedConfig& config = {})
      : internal::FusedReduction<In, Out>(team, internal::kGemmReduceScatter, problem, config),
        product_(team.allocate<Out>(problem.m * problem.n)) {}

  Range own_rows() const { return split_evenly(this->schedule_.problem.m, this->team_.size(), this->team_.rank()); }
  /// This rank's A B, in the window.
  Out* product() const { return product_; }

  void launch(const In* a, const In* b, Out* share, FusedMode mode = FusedMode::Overlapped) const {
    if (share == nullptr && own_rows().count > 0) internal::refuse(this->name(), ": the result is null");
    // A rank without rows stores nothing, but a null share would stand for an AllReduce.
    this->launch_on(a, b, product_, share != nullptr ? share : product_, mode);
  }

 private:
  Out* product_;
};

/// Each rank holds some rows of a row-major A and its own B, whose N may differ, and gets all of A times that B.
template <typename In, typename Out = ProductOf<In>>
class AllGatherGemm : public internal::Fused<In, Out> {
 public:
  /// `problem.m` counts the rows of all ranks.
  AllGatherGemm(Team& team, const GemmProblem& problem, const FusedConfig& config = {})
      : internal::Fused<In, Out>(team, internal::kAllGatherGemm, problem, config), gathered_(problem.m * problem.k) {
    if (problem.layout_a != MatrixLayout::RowMajor) internal::refuse(this->name(), ": A must be row-major");
    work_.links = team.links();
    work_.bands = this->allocate_local_signals(this->schedule_.blocks_down() * kSignalWords);
    this->call_.fields[internal::kType] = internal::type_code<In>();
    this->call_.fields[internal::kRows] = problem.m;
    this->call_.fields[internal::kCols] = problem.k;
  }

  Range own_rows() const { return split_evenly(this->schedule_.problem.m, this->team_.size(), this->team_.rank()); }
  /// Elements to allocate for a shard, so that all ranks allocate alike.
  int64_t shard_capacity() const {
    return ceil_div(this->schedule_.problem.m, this->team_.size()) * this->schedule_.problem.k;
  }
  /// All of A.
  In* gathered() const { return gathered_.data(); }

  /// `shard` holds `own_rows()` of A, in the window.
  void launch(const In* shard, const In* b, Out* c, FusedMode mode = FusedMode::Overlapped) {
    const GemmSchedule& schedule = this->schedule_;
    work_.multiplication = internal::multiplication_of(schedule, gathered(), b, c);
    work_.call = this->call_;
    work_.call.fields[internal::kSource] = this->offset_of("the shard of A", shard, shard_capacity() * sizeof(In));
    work_.call.seal();
    work_.shard = reinterpret_cast<uint64_t>(shard);
    work_.c = reinterpret_cast<uint64_t>(c);
    work_.launch = static_cast<int32_t>(++launches_);
    work_.is_overlapped = mode == FusedMode::Overlapped;
    this->run(
        mode, FusedMode::CommunicationOnly,
        [&](aclrtStream stream) {
          internal::gather_operand<In><<<this->vector_blocks_, nullptr, stream>>>(pack(work_));
        },
        [&](aclrtStream stream) {
          internal::multiply_gathered<In, Out><<<schedule.busy_cores(), nullptr, stream>>>(pack(work_));
        });
  }

 private:
  DeviceArray<In> gathered_;
  internal::OperandGather work_{};
  uint32_t launches_ = 0;
};

}  // namespace tilepod::ops
