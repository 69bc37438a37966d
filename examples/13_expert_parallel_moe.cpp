// Step 13: an expert-parallel MoE layer. Each rank holds some tokens and some experts. The experts' counts never leave
// the device, so the host queues the whole layer without waiting.
#include <algorithm>
#include <numeric>
#include <random>
#include <tilepod/ops/grouped_gemm.hpp>
#include <tilepod/ops/moe.hpp>

#include "common/layer.hpp"
#include "common/swiglu.hpp"

constexpr int kOwnExperts = 4;
constexpr int kTopk = 2;
constexpr float kWeights[kTopk] = {0.75F, 0.25F};

/// It stands in for a router.
std::vector<int32_t> choose_experts(const ops::Team& team, int64_t tokens) {
  std::mt19937 random(team.rank());
  std::vector<int32_t> all(kOwnExperts * team.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int32_t> chosen;
  for (int64_t token = 0; token < tokens; ++token) {
    std::shuffle(all.begin(), all.end(), random);
    chosen.insert(chosen.end(), all.begin(), all.begin() + kTopk);
  }
  return chosen;
}

int main(int argc, char** argv) {
  return run_layer(argc, argv, {64, 1024, 256}, [](ops::Team& team, const Layer& layer) {
    const int64_t hidden = layer.hidden;
    const int64_t inner = layer.inner;
    const int64_t capacity = 2 * layer.tokens * kTopk + 32;  // twice the mean; more would stop the kernel
    const auto columns = ops::MatrixLayout::ColumnMajor;
    ops::MoeExchange<bfloat16_t> moe(team, {layer.tokens, hidden, kTopk, kOwnExperts * team.size(), capacity});
    const ops::GroupedGemm<bfloat16_t> up({kOwnExperts, capacity, 2 * inner, hidden, columns});
    const ops::GroupedGemm<bfloat16_t> down({kOwnExperts, capacity, hidden, inner, columns});

    const ops::DeviceArray<bfloat16_t> up_weights(kOwnExperts * 2 * inner * hidden);
    const ops::DeviceArray<bfloat16_t> down_weights(kOwnExperts * hidden * inner);
    for (int own = 0; own < kOwnExperts; ++own) {
      ops::upload(up_weights.data() + own * 2 * inner * hidden, layer.up_weights(team.rank() * kOwnExperts + own));
      ops::upload(down_weights.data() + own * hidden * inner, layer.down_weights(team.rank() * kOwnExperts + own));
    }
    const int64_t first_token = team.rank() * layer.tokens;
    const ops::DeviceArray<bfloat16_t> x(layer.tokens * hidden);
    for (int64_t token = 0; token < layer.tokens; ++token)
      ops::upload(x.data() + token * hidden, layer.token(first_token + token));
    const std::vector<int32_t> chosen = choose_experts(team, layer.tokens);
    std::vector<float> all_weights(chosen.size());
    for (size_t choice = 0; choice < chosen.size(); ++choice) all_weights[choice] = kWeights[choice % kTopk];
    const ops::DeviceArray expert_ids(chosen);
    const ops::DeviceArray weights(all_weights);
    const ops::DeviceArray<int32_t> counts(kOwnExperts);
    const ops::DeviceArray<bfloat16_t> rows(capacity * hidden);
    const ops::DeviceArray<bfloat16_t> gated(capacity * 2 * inner);
    const ops::DeviceArray<bfloat16_t> active(capacity * inner);

    aclrtStream stream = team.stream();
    moe.dispatch({expert_ids.data(), weights.data(), layer.tokens}, x.data(), rows.data(), counts.data());
    up.launch(stream, rows.data(), up_weights.data(), counts.data(), gated.data());
    swiglu<<<ops::vector_cores(), nullptr, stream>>>(active.data(), gated.data(), counts.data(), kOwnExperts, inner);
    down.launch(stream, active.data(), down_weights.data(), counts.data(), rows.data());
    moe.combine(rows.data(), x.data());
    team.synchronize();

    // Plain loops are slow, so they check a rank's last token.
    const int64_t last = layer.tokens - 1;
    std::vector<float> expected(hidden);
    for (int slot = 0; slot < kTopk; ++slot)
      layer.add_mlp(expected, chosen[last * kTopk + slot], first_token + last, kWeights[slot]);
    return Layer::is_right(x.data() + last * hidden, expected);
  });
}
