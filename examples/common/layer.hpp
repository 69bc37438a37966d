// What the two layers share: their sizes, their tokens and weights, and a SwiGLU MLP in plain loops.
#pragma once

#include <cinttypes>
#include <cmath>
#include <pto/pto-inst.hpp>
#include <tilepod/ops/mpi_world.hpp>

namespace ops = tilepod::ops;

struct Layer {
  int64_t tokens;
  int64_t hidden;
  int64_t inner;  // of one MLP: a rank's share, or an expert

  std::vector<bfloat16_t> token(int64_t number) const { return drawn(3 * number, hidden, 1); }
  /// Both are stored as a Linear's weights are, which is column-major.
  std::vector<bfloat16_t> up_weights(int64_t mlp) const { return drawn(3 * mlp + 1, 2 * inner * hidden, hidden); }
  std::vector<bfloat16_t> down_weights(int64_t mlp) const { return drawn(3 * mlp + 2, hidden * inner, inner); }

  /// Adds `factor` times the MLP's result for a token to `sum`.
  void add_mlp(std::vector<float>& sum, int64_t mlp, int64_t number, float factor) const {
    const std::vector<bfloat16_t> x = token(number);
    const std::vector<bfloat16_t> up = up_weights(mlp);
    const std::vector<bfloat16_t> down = down_weights(mlp);
    std::vector<bfloat16_t> active(inner);
    for (int64_t unit = 0; unit < inner; ++unit) {
      const float gate = dot(x, &up[unit * hidden]);
      active[unit] = static_cast<bfloat16_t>(gate / (1 + std::exp(-gate)) * dot(x, &up[(inner + unit) * hidden]));
    }
    for (int64_t col = 0; col < hidden; ++col) sum[col] += factor * dot(active, &down[col * inner]);
  }

  /// Compares a token on the device with `expected`, within the rounding of bfloat16.
  static bool is_right(const bfloat16_t* token, const std::vector<float>& expected) {
    const std::vector<bfloat16_t> actual = ops::download(token, expected.size());
    double errors = 0;
    double squares = 0;
    for (size_t col = 0; col < expected.size(); ++col) {
      errors += std::pow(static_cast<float>(actual[col]) - expected[col], 2);
      squares += std::pow(expected[col], 2);
    }
    return errors <= 1e-3 * squares;
  }

 private:
  /// So that a sum of `terms` products is about 1.
  static std::vector<bfloat16_t> drawn(uint64_t stream, int64_t count, int64_t terms) {
    bfloat16_t levels[16];
    for (int level = 0; level < 16; ++level)
      levels[level] = static_cast<bfloat16_t>((level - 7.5) / 4 / std::sqrt(terms));
    std::vector<bfloat16_t> values(count);
    uint64_t state = (stream + 1) * 0x9e3779b97f4a7c15U;
    for (bfloat16_t& value : values) value = levels[(state = state * 6364136223846793005U + 1) >> 60];
    return values;
  }

  static float dot(const std::vector<bfloat16_t>& one, const bfloat16_t* other) {
    float sum = 0;
    for (const bfloat16_t value : one) sum += static_cast<float>(value) * static_cast<float>(*other++);
    return sum;
  }
};

/// A whole main. `body(team, layer)` returns whether this rank's result is right.
template <typename Body>
int run_layer(int argc, char** argv, Layer layer, Body body) noexcept {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    char extra = 0;
    const bool is_read =
        argc == 1 || (argc == 2 && std::sscanf(argv[1], "%5" SCNd64 "x%5" SCNd64 "x%5" SCNd64 "%c", &layer.tokens,
                                               &layer.hidden, &layer.inner, &extra) == 3);
    if (!is_read || layer.tokens < 1 || layer.hidden < 1 || layer.inner < 1) {
      if (team.rank() == 0) std::fprintf(stderr, "usage: %s [TOKENSxHIDDENxINNER]\n", argv[0]);
      return 2;
    }
    int wrong_ranks = body(team, layer) ? 0 : 1;
    MPI_Allreduce(MPI_IN_PLACE, &wrong_ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (team.rank() == 0)
      std::printf("%s: %d ranks are wrong\n", wrong_ranks == 0 ? "verified" : "FAILED", wrong_ranks);
    return wrong_ranks == 0 ? 0 : 1;
  });
}
