#include "tilepod/ops/gemm.hpp"

#include "matrices.hpp"

namespace {

using ops::GemmFamily;
using ops::GemmPolicy;
using ops::MatrixLayout;

std::string description_of(const ops::GemmSchedule& schedule) {
  const auto& [problem, config] = schedule;
  return (testing::Message() << problem.m << 'x' << problem.n << 'x' << problem.k << ", layouts "
                             << static_cast<int>(problem.layout_a) << static_cast<int>(problem.layout_b) << ", family "
                             << static_cast<int>(config.family) << ", policy " << static_cast<int>(config.policy)
                             << ", tiles " << ops::internal::text_of(config.l1) << " and k " << config.l0.k
                             << ", split " << config.split_k << ", cores " << config.cores)
      .GetString();
}

/// `steps` chooses the addend, the bias and ReLU by its bits.
template <typename In>
void expect_product(const ops::GemmProblem& problem, const ops::GemmConfig& config, unsigned steps = 0) {
  using Out = ops::ProductOf<In>;
  const Matrix a(problem.m, problem.k, 1);
  const Matrix b(problem.k, problem.n, 2);
  const Matrix addend(problem.m, problem.n, 3, steps & 1 ? 9 : 0);
  const Matrix bias(1, problem.n, 4, steps & 2 ? 9 : 0);
  Matrix expected = addend;
  expected.add_product(a, b);
  for (size_t index = 0; index < expected.values.size(); ++index) {
    float& value = expected.values[index];
    value += bias.values[index % problem.n];
    if (steps & 4) value = std::max(value, 0.0F);
  }

  const ops::Stream stream;
  const ops::DeviceArray<In> device_a(a.stored_as<In>(problem.layout_a));
  const ops::DeviceArray<In> device_b(b.stored_as<In>(problem.layout_b));
  const ops::DeviceArray<Out> device_addend(addend.stored_as<Out>());
  const ops::DeviceArray<ops::SumOf<In>> device_bias(bias.stored_as<ops::SumOf<In>>());
  const ops::DeviceArray<Out> c(expected.values.size());
  const ops::Gemm<In> gemm(problem, config);
  for (int launch = 0; launch < 2; ++launch) {
    gemm.launch(
        stream.get(), device_a.data(), device_b.data(), c.data(),
        {steps & 1 ? device_addend.data() : nullptr, steps & 2 ? device_bias.data() : nullptr, (steps & 4) != 0});
  }
  stream.synchronize();
  EXPECT_TRUE(equals_rounded(c.read(), expected.values)) << description_of(gemm.schedule()) << ", steps " << steps;
}

class OnDevice : public testing::Test {
  void SetUp() override { ops::check(aclrtSetDevice(0), "aclrtSetDevice"); }
};

template <typename In>
class GemmOf : public OnDevice {};
using Inputs = testing::Types<half, bfloat16_t, float, int8_t>;
TYPED_TEST_SUITE(GemmOf, Inputs, );

using WideGemm = OnDevice;

TEST_F(WideGemm, APitchMayExceedTheFieldOfALoad) {
  expect_product<half>({3, 65600, 20}, {});
  expect_product<int8_t>({65600, 3, 40, MatrixLayout::ColumnMajor}, {});
}

TYPED_TEST(GemmOf, MatchesThePlainProductInEveryFamilyAndLayout) {
  for (const GemmFamily family : {GemmFamily::Basic, GemmFamily::Padding, GemmFamily::SplitK, GemmFamily::Epilogue}) {
    for (const MatrixLayout a : {MatrixLayout::RowMajor, MatrixLayout::ColumnMajor}) {
      for (const MatrixLayout b : {MatrixLayout::RowMajor, MatrixLayout::ColumnMajor, MatrixLayout::Nz}) {
        expect_product<TypeParam>({1, 1, 1, a, b}, {family});
        expect_product<TypeParam>({133, 261, 531, a, b}, {family});
      }
    }
  }
}

TYPED_TEST(GemmOf, MatchesThePlainProductUnderRandomSchedules) {
  std::minstd_rand random(1);
  const auto up_to = [&](int64_t most) { return static_cast<int32_t>(random() / 16 % most + 1); };
  const int unit = sizeof(TypeParam) == 1 ? 32 : 16;
  for (int trial = 0; trial < 60; ++trial) {
    const ops::GemmProblem problem{up_to(200), up_to(200), up_to(300), MatrixLayout(up_to(2) - 1),
                                   MatrixLayout(up_to(3) - 1)};
    ops::GemmConfig config{GemmFamily(up_to(4) - 1), GemmPolicy(up_to(2) - 1)};
    config.l1 = {unit * up_to(5), unit * up_to(5), unit * up_to(6)};
    config.l0 = {config.l1.m, config.l1.n, unit * up_to(config.l1.k / unit)};
    config.swizzle = {up_to(4), up_to(2) - 1};
    config.cores = up_to(24);
    if (config.family == GemmFamily::SplitK) config.split_k = up_to(ops::ceil_div(problem.k, config.l1.k));
    expect_product<TypeParam>(problem, config, config.family == GemmFamily::Epilogue ? up_to(7) : 0);
  }
}

TEST_F(OnDevice, GemmNamesWhatDoesNotFit) {
  const auto make = [](ops::GemmProblem problem, ops::TileShape l1, ops::TileShape l0 = {}) {
    return ops::Gemm<half>(problem, {GemmFamily::Basic, GemmPolicy::PingPong, l1, l0});
  };
  EXPECT_REFUSED(make({0, 8, 8}, {}), "the shape is 0x8x8");
  EXPECT_REFUSED(make({8, 8, 8, MatrixLayout::Nz}, {}), "only B");
  EXPECT_REFUSED(make({8, 8, 8}, {100, 128, 128}), "the L1 tile is 100x128x128");
  EXPECT_REFUSED(make({8, 8, 8}, {128, 256, 512}), "need 786432 bytes of L1, which has 524288");
  EXPECT_REFUSED(make({8, 8, 8}, {256, 256, 64}), "need 262144 bytes of L0C, which has 131072");
  EXPECT_REFUSED(make({8, 8, 8}, {128, 256, 256}, {128, 256, 128}), "need 131072 bytes of L0B, which has 65536");
}

}  // namespace
