#include "tilepod/ops/gemm.hpp"

#include "data.hpp"

namespace {

template <typename In>
void multiply(Rank& rank, ops::GemmFamily family) {
  using Out = ops::ProductOf<In>;
  // More blocks on one core than flags may be pending.
  constexpr ops::GemmProblem kProblem{64, 9 * 32, 100};
  const auto [m, n, k] = std::tuple(kProblem.m, kProblem.n, kProblem.k);
  const int seed = 10 * static_cast<int>(family);
  const std::vector<int> a = varied(m * k, seed);
  const std::vector<int> b = varied(k * n, seed + 1);
  std::vector<int> expected = times(a, b, k);
  typename ops::Gemm<In>::Epilogue epilogue;
  if (family == ops::GemmFamily::Epilogue) {
    epilogue = {rank.device(as<Out>(varied(m * n, 2))), rank.device(as<ops::SumOf<In>>(varied(n, 3))), true};
    expected = plus(plus(expected, varied(m * n, 2)), varied(n, 3));
    for (int& value : expected) value = std::max(value, 0);
  }
  const ops::Gemm<In> gemm(kProblem, {family, ops::GemmPolicy::PingPong, {32, 32, 32}, {}, {}, 0, 1});
  Out* c = rank.device<Out>(m * n);
  gemm.launch(rank.stream(), rank.device(as<In>(a)), rank.device(as<In>(b)), c, epilogue);
  expect_exactly(rank, c, expected);
}

TEST(Operators, Gemm) {
  run_on_ranks(1, [](Rank& rank) {
    for (const auto family : {ops::GemmFamily::Padding, ops::GemmFamily::SplitK, ops::GemmFamily::Epilogue}) {
      multiply<half>(rank, family);
    }
    multiply<int8_t>(rank, ops::GemmFamily::Basic);
  });
}

}  // namespace
