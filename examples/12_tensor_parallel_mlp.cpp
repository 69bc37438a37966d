// Step 12: a tensor-parallel MLP. Each rank holds some tokens and a share of the inner width. The tokens are gathered
// behind the first product, and the ranks' shares are summed and scattered behind the second.
#include <tilepod/ops/fused.hpp>

#include "common/layer.hpp"
#include "common/swiglu.hpp"

int main(int argc, char** argv) {
  return run_layer(argc, argv, {512, 1024, 256}, [](ops::Team& team, const Layer& layer) {
    const auto rows = ops::MatrixLayout::RowMajor;
    const auto columns = ops::MatrixLayout::ColumnMajor;
    ops::AllGatherGemm<bfloat16_t> up(team, {layer.tokens, 2 * layer.inner, layer.hidden, rows, columns});
    const ops::GemmReduceScatter<bfloat16_t> down(team, {layer.tokens, layer.hidden, layer.inner, rows, columns});
    const ops::DeviceArray up_weights(layer.up_weights(team.rank()));
    const ops::DeviceArray down_weights(layer.down_weights(team.rank()));
    const ops::DeviceArray<bfloat16_t> gated(layer.tokens * 2 * layer.inner);
    const ops::DeviceArray<bfloat16_t> active(layer.tokens * layer.inner);
    const ops::DeviceArray all_tokens(std::vector{static_cast<int32_t>(layer.tokens)});
    const ops::Range own = up.own_rows();
    auto* x = team.allocate<bfloat16_t>(up.shard_capacity());
    for (int64_t row = 0; row < own.count; ++row) ops::upload(x + row * layer.hidden, layer.token(own.first + row));

    // The result takes the tokens' place, where the next layer would look for it.
    up.launch(x, up_weights.data(), gated.data());
    swiglu<<<ops::vector_cores(), nullptr, team.stream()>>>(active.data(), gated.data(), all_tokens.data(), 1,
                                                            layer.inner);
    down.launch(active.data(), down_weights.data(), x);
    team.synchronize();

    // Plain loops are slow, so they check a rank's last token.
    if (own.count == 0) return true;
    std::vector<float> expected(layer.hidden);
    for (int rank = 0; rank < team.size(); ++rank) layer.add_mlp(expected, rank, own.end() - 1, 1);
    return Layer::is_right(x + (own.count - 1) * layer.hidden, expected);
  });
}
