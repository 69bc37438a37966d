// The exchange of a mixture of experts. All ranks make it, and call it in the same order. Each call queues one kernel
// on the team's stream and returns; bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/moe/combine_kernels.hpp"
#include "tilepod/ops/moe/dispatch_kernel.hpp"

namespace tilepod::ops {

/// A router's choices, on the device: `tokens` x topk of each. The expert -1 stands for none.
struct MoeRouting {
  const int32_t* expert_ids;
  const float* weights;
  int64_t tokens;
};

/// It keeps the routes of its last dispatch, for the combine.
template <typename T>
class MoeExchange {
  static_assert(internal::type_code<T>() <= internal::type_code<float>(), "MoE takes half, bfloat16_t or float");

 public:
  MoeExchange(Team& team, const MoeProblem& problem, const MoeConfig& config = {}) : team_(team) {
    using namespace internal;
    if (config.blocks != 0) check_vector_blocks("MoE", config.blocks);
    const MoePlan& plan = state_.plan = plan_moe(problem, config, team.size(), vector_cores());
    const int64_t row_bytes = larger(plan.row_pitch(sizeof(T)), plan.row_pitch(1));
    state_.links = team.links();
    state_.staged = address_of(team.allocate<char>(problem.tokens * row_bytes));
    state_.lists = address_of(team.allocate<int64_t>(plan.lists() * plan.list_pitch()));
    state_.counts = address_of(team.allocate<int32_t>(plan.parts * plan.counts_of_a_part()));
    state_.outbox = address_of(team.allocate<char>(plan.slots * team.size() * plan.part_tokens() * row_bytes));
    auto* signals = team.allocate<int32_t>(CombineStream<T>::signals_for(plan) * kSignalWords);
    state_.signals = address_of(signals);
    rows_ = DeviceArray<int32_t>(plan.lists() * plan.list_pitch());
    receivers_ = DeviceArray<uint64_t>(plan.parts * state_.receivers_pitch());
    state_.rows = address_of(rows_.data());
    state_.receivers = address_of(receivers_.data());

    int64_t* fields = state_.call.fields;
    fields[kTokens] = problem.tokens;
    fields[kHidden] = problem.hidden;
    fields[kTopk] = problem.topk;
    fields[kExperts] = problem.experts;
    fields[kForm] = static_cast<int64_t>(plan.form);
    fields[kBlocks] = plan.blocks;
    fields[kSignals] = team.offset_in_window(signals, 0);
  }

  /// The rows that `dispatch` needs room for.
  int64_t capacity() const { return state_.plan.problem.capacity; }
  int64_t own_experts() const { return state_.plan.own_experts(); }
  MoeForm form() const { return state_.plan.form; }

  /// Gives `rows` a copy of a token of `x` for each choice of an own expert, and `counts` the rows of each such expert.
  void dispatch(const MoeRouting& routing, const T* x, T* rows, int32_t* counts) {
    launch_dispatch(routing, x, nullptr, rows, nullptr, counts);
  }
  /// The same in int8. A row times its scale is the token.
  void dispatch(const MoeRouting& routing, const T* x, int8_t* rows, float* scales, int32_t* counts) {
    static_assert(sizeof(T) == 2, "MoE quantises half and bfloat16_t");
    launch_dispatch(routing, x, nullptr, rows, scales, counts);
  }
  /// The same for tokens that are quantised already.
  void dispatch(const MoeRouting& routing, const int8_t* x, const float* x_scales, int8_t* rows, float* scales,
                int32_t* counts) {
    if (routing.tokens > 0) require("dispatch", "the tokens' scales", x_scales);
    launch_dispatch(routing, x, x_scales, rows, scales, counts);
  }

  /// `rows` lie as the last dispatch gave them. Each token of `y` becomes the weighted sum of its rows.
  void combine(const T* rows, T* y) {
    using namespace internal;
    if (!has_routes_) refuse("MoE combine: no dispatch has come before it");
    require("combine", "the rows", rows);
    if (state_.tokens > 0) require("combine", "the result", y);
    const Combine work{next_launch(kMoeCombine, type_code<T>()), address_of(rows), address_of(y)};
    if (form() == MoeForm::Latency) {
      moe_combine_at_once<T><<<state_.plan.blocks, nullptr, team_.stream()>>>(pack(work));
    } else {
      moe_combine_streamed<T><<<state_.plan.blocks, nullptr, team_.stream()>>>(pack(work));
    }
  }

 private:
  static uint64_t address_of(const void* place) { return reinterpret_cast<uint64_t>(place); }

  static void require(const char* call, const char* what, const void* place) {
    if (place == nullptr) internal::refuse("MoE ", call, ": the pointer to ", what, " is null");
  }

  /// Dispatch and combine have buffers of their own, so where they alternate, the barrier of each frees the other's.
  const internal::MoeLaunch& next_launch(internal::Operation operation, int64_t type) {
    int64_t* fields = state_.call.fields;
    state_.meets_first = !has_routes_ || fields[internal::kOperation] == operation;
    fields[internal::kOperation] = operation;
    fields[internal::kType] = type;
    state_.call.seal();
    return state_;
  }

  template <typename Given, typename Sent>
  void launch_dispatch(const MoeRouting& routing, const Given* x, const float* x_scales, Sent* rows, float* scales,
                       int32_t* counts) {
    using namespace internal;
    const int64_t most = state_.plan.problem.tokens;
    if (routing.tokens < 0 || routing.tokens > most)
      refuse("MoE dispatch: there are ", routing.tokens, " tokens, but it was made for 0 to ", most);
    if (routing.tokens > 0) {
      require("dispatch", "the tokens", x);
      require("dispatch", "the experts' ids", routing.expert_ids);
      require("dispatch", "the weights", routing.weights);
    }
    require("dispatch", "the rows", rows);
    require("dispatch", "the counts", counts);
    if (sizeof(Sent) == 1) require("dispatch", "the scales", scales);
    state_.tokens = routing.tokens;
    const Dispatch work{next_launch(kMoeDispatch, type_code<Sent>()),
                        address_of(x),
                        address_of(x_scales),
                        address_of(routing.expert_ids),
                        address_of(routing.weights),
                        address_of(rows),
                        address_of(scales),
                        address_of(counts)};
    has_routes_ = true;
    moe_dispatch<Given, Sent><<<state_.plan.blocks, nullptr, team_.stream()>>>(pack(work));
  }

  Team& team_;
  internal::MoeLaunch state_{};
  DeviceArray<int32_t> rows_;
  DeviceArray<uint64_t> receivers_;
  bool has_routes_ = false;
};

}  // namespace tilepod::ops
