// A GEMM and a collective at once, on cube and vector cores and two streams. All ranks make and launch an operator
// together. A launch is ordered within the team's stream like any kernel. Bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/fused/defaults.hpp"
#include "tilepod/ops/fused/gather_kernels.hpp"
#include "tilepod/ops/fused/reduce_kernels.hpp"
#include "tilepod/ops/gemm.hpp"

namespace tilepod::ops {

/// The first two give a part of the result, and are for measuring how much the overlap hides.
enum class FusedMode : uint8_t { ComputeOnly, CommunicationOnly, Sequential, Overlapped };

namespace internal {

template <typename In, typename Out>
class Fused {
 public:
  const GemmSchedule& schedule() const { return plan_.schedule; }
  /// With every default filled in.
  FusedConfig config() const { return {plan_.schedule.config, plan_.vector_blocks, plan_.chunk}; }

 protected:
  Fused(Team& team, Fusion fusion, const GemmProblem& problem, const FusedConfig& config)
      : team_(team), plan_(plan_fusion(fusion, problem, config, sizeof(In), team.size(), cube_for<In, Out>())) {
    call_.fields[kOperation] = kGemmAllReduce + static_cast<int>(fusion);
    if (config.gemm.family != GemmFamily::Basic) refuse(name(), ": the GEMM's family must be Basic");
    check_vector_blocks(name(), plan_.vector_blocks);
    if (plan_.pads_a) padded_a_ = {problem.layout_a, problem.m, problem.k};
    if (plan_.pads_b) padded_b_ = {problem.layout_b, problem.k, problem.n};
    padded_a_.zero();
    padded_b_.zero();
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

  PaddedProduct product_of(const In* a, const In* b, const Out* c, FusedMode mode) const {
    if (mode > FusedMode::Overlapped) refuse(name(), ": ", static_cast<int>(mode), " is no FusedMode");
    PaddedProduct product{multiplication_of(schedule(), a, b, c), {}, {}};
    product.of_a = padded_a_.redirect(product.multiplication.a);
    product.of_b = padded_b_.redirect(product.multiplication.b);
    return product;
  }

  void pad_first(const PaddedProduct& product, FusedMode mode) const {
    if (plan_.pads() && mode != FusedMode::CommunicationOnly)
      pad_operands<In><<<kPaddingBlocks, nullptr, team_.stream()>>>(pack(product));
  }

  /// Each half is called with its stream.
  template <typename First, typename Second>
  void run(FusedMode mode, FusedMode only_first, First first, Second second) const {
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
  FusedPlan plan_;
  Call call_{};

 private:
  PaddedCopy<In> padded_a_;
  PaddedCopy<In> padded_b_;
  DeviceArray<int32_t> local_signals_;
  Stream side_stream_;
  Event forked_;
  Event joined_;
};

template <typename In, typename Out>
class FusedReduction : public Fused<In, Out> {
 protected:
  FusedReduction(Team& team, Fusion fusion, const GemmProblem& problem, const FusedConfig& config)
      : Fused<In, Out>(team, fusion, problem, config) {
    const FusedPlan& plan = this->plan_;
    const GemmSchedule& schedule = plan.schedule;
    work_.links = team.links();
    work_.plan = plan;
    const auto [of_a, of_b] = plan.lines_of_first_wave(fusion == Fusion::ReduceScatter ? team.size() : 1);
    work_.early_lines_of_a = of_a;
    work_.early_lines_of_b = of_b;
    work_.local_signals = this->allocate_local_signals((schedule.busy_cores() + plan.summers + plan.vector_blocks) *
                                                       Progress::kLocalPitch);
    auto* signals = team.allocate<int32_t>(2 * team.size() * kSignalWords);
    work_.window_signals = reinterpret_cast<uint64_t>(signals);

    int64_t* fields = this->call_.fields;
    fields[kType] = type_code<Out>();
    fields[kRows] = problem.m;
    fields[kCols] = problem.n;
    fields[kBlockRows] = schedule.config.l1.m;
    fields[kBlockCols] = schedule.config.l1.n;
    fields[kSwizzle] = int64_t{2} * schedule.config.swizzle.offset + schedule.config.swizzle.direction;
    fields[kSignals] = team.offset_in_window(signals, 0);
  }

  void launch_on(const In* a, const In* b, Out* product, Out* share, FusedMode mode) const {
    const GemmSchedule& schedule = this->schedule();
    ProductReduction work = work_;
    work.call = this->call_;
    work.call.fields[kDestination] =
        this->offset_of("C", product, schedule.problem.m * schedule.problem.n * sizeof(Out));
    work.call.seal();
    work.operands = this->product_of(a, b, product, mode);
    work.product = reinterpret_cast<uint64_t>(product);
    work.share = reinterpret_cast<uint64_t>(share);
    work.is_overlapped = mode == FusedMode::Overlapped;
    if (work.is_overlapped) work.operands.multiplication.schedule = work.plan.schedule_between_signals();
    if (!work.is_overlapped) this->pad_first(work.operands, mode);
    this->run(
        mode, FusedMode::ComputeOnly,
        [&](aclrtStream stream) {
          multiply_for_reduction<In, Out><<<schedule.busy_cores(), nullptr, stream>>>(pack(work));
        },
        [&](aclrtStream stream) {
          reduce_products<In, Out><<<work.plan.vector_blocks, nullptr, stream>>>(pack(work));
        });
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
      : internal::FusedReduction<In, Out>(team, internal::Fusion::AllReduce, problem, config) {}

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
      : internal::FusedReduction<In, Out>(team, internal::Fusion::ReduceScatter, problem, config),
        product_(team.allocate<Out>(problem.m * problem.n)) {}

  Range own_rows() const { return split_evenly(this->schedule().problem.m, this->team_.size(), this->team_.rank()); }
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
      : internal::Fused<In, Out>(team, internal::Fusion::AllGather, problem, config),
        gathered_(this->schedule().blocks_down() * this->schedule().config.l1.m * problem.k) {
    if (problem.layout_a != MatrixLayout::RowMajor) internal::refuse(this->name(), ": A must be row-major");
    work_.links = team.links();
    work_.plan = this->plan_;
    work_.progress = this->allocate_local_signals(work_.plan.vector_blocks * kSignalWords);
    this->call_.fields[internal::kType] = internal::type_code<In>();
    this->call_.fields[internal::kRows] = problem.m;
    this->call_.fields[internal::kCols] = problem.k;
  }

  Range own_rows() const { return split_evenly(this->schedule().problem.m, this->team_.size(), this->team_.rank()); }
  /// Elements to allocate for a shard, so that all ranks allocate alike.
  int64_t shard_capacity() const {
    return ceil_div(this->schedule().problem.m, this->team_.size()) * this->schedule().problem.k;
  }

  /// `shard` holds `own_rows()` of A, in the window.
  void launch(const In* shard, const In* b, Out* c, FusedMode mode = FusedMode::Overlapped) {
    const GemmSchedule& schedule = this->schedule();
    work_.call = this->call_;
    work_.call.fields[internal::kSource] = this->offset_of("the shard of A", shard, shard_capacity() * sizeof(In));
    work_.call.seal();
    const internal::PaddedProduct product = this->product_of(gathered_.data(), b, c, mode);
    this->pad_first(product, mode);
    work_.multiplication = product.multiplication;
    work_.shard = reinterpret_cast<uint64_t>(shard);
    work_.c = reinterpret_cast<uint64_t>(c);
    work_.is_overlapped = mode == FusedMode::Overlapped;
    if (mode != FusedMode::ComputeOnly) internal::await_shards<In><<<1, nullptr, this->team_.stream()>>>(pack(work_));
    this->run(
        mode, FusedMode::CommunicationOnly,
        [&](aclrtStream stream) {
          internal::gather_operand<In><<<work_.plan.vector_blocks, nullptr, stream>>>(pack(work_));
        },
        [&](aclrtStream stream) {
          internal::multiply_gathered<In, Out><<<schedule.busy_cores(), nullptr, stream>>>(pack(work_));
        });
  }

 private:
  DeviceArray<In> gathered_;  // all of A, in strips
  internal::OperandGather work_{};
};

}  // namespace tilepod::ops
