// The path from global memory through L1 and L0 to the cube unit and back.
#include "support.hpp"

namespace {

/// An m x n matrix of a view, in any of the three layouts.
std::int64_t place_of(const View& view, bool is_nz, std::int64_t row, std::int64_t col) {
  if (!is_nz) return row * view.stride[3] + col * view.stride[4];
  return col / view.shape[4] * view.stride[1] + row * view.shape[4] + col % view.shape[4];
}

void check_product(Random& random, Product p) {
  p.a = random.view({1, 1, 1, p.m, p.k});
  p.b = random.view({1, 1, 1, p.k, p.n}, p.b_is_dn ? 3 : 4);
  p.c = random.view({1, 1, 1, p.m, p.n});
  if (p.c_is_nz) p.c = {nullptr, {1, p.n / 16, p.m / 16, 16, 16}, {1, p.m * 16, 256, 16, 1}};
  // Sums of these are exact in the accumulator, and large enough to round on their way to half and bfloat16.
  const int most = p.input == ElementType::I8 ? 127 : 20;
  const Elements a = random.integers(p.input, span_of(p.a), -most, most);
  const Elements b = random.integers(p.input, span_of(p.b), -most, most);
  Elements c = random.integers(p.output, span_of(p.c), 1, 9);
  const DeviceMemory device_a(a), device_b(b), device_c(c);
  p.a.data = device_a.data();
  p.b.data = device_b.data();
  p.c.data = device_c.data();
  launch_product(p);

  Elements stored(p.output, 1);
  for (int row = 0; row < p.m; ++row) {
    for (int col = 0; col < p.n; ++col) {
      double sum = 0;
      for (int k = 0; k < p.k; ++k) sum += a.get(place_of(p.a, false, row, k)) * b.get(place_of(p.b, false, k, col));
      stored.set(0, p.relu && sum < 0 ? 0 : sum);
      const std::int64_t place = place_of(p.c, p.c_is_nz, row, col);
      c.set(place, stored.get(0) + (p.atomic_add ? c.get(place) : 0));
    }
  }
  EXPECT_TRUE(holds(p.c.data, c)) << name_of(p.input) << " " << p.m << "x" << p.k << "x" << p.n;
}

TEST(Cube, RaggedProductsOfEveryTypeMatchPlainSums) {
  using enum ElementType;
  const std::pair<ElementType, ElementType> kTypes[] = {{F16, F32},   {F16, F16}, {BF16, F32},
                                                        {BF16, BF16}, {F32, F32}, {I8, I32}};
  Random random;
  for (const auto& [input, output] : kTypes) {
    for (int variant = 0; variant < 8; ++variant) {
      SCOPED_TRACE(variant);
      Product p{input, output, random.between(1, kMaxM), random.between(1, kMaxK), random.between(1, kMaxN), {},
                {},    {}};
      p.b_is_dn = random.flip();
      p.atomic_add = (variant & 1) != 0;
      p.relu = (variant & 2) != 0;
      p.c_is_nz = (variant & 4) != 0;
      if (p.c_is_nz) p.m = (p.m + 15) / 16 * 16;
      if (p.c_is_nz) p.n = (p.n + 15) / 16 * 16;
      check_product(random, p);
    }
    check_product(random, {input, output, 1, 1, 1, {}, {}, {}});
    check_product(random, {input, output, kMaxM, kMaxK, kMaxN, {}, {}, {}});
  }
}

/// The product of the square of `a` at `corner` with the square matrix `b`.
Elements square_product(const Elements& a, Extents corner, const Elements& b, int size) {
  Elements c(ElementType::F32, size * size);
  for (int row = 0; row < size; ++row) {
    for (int col = 0; col < size; ++col) {
      double sum = 0;
      for (int k = 0; k < size; ++k) sum += a.get((corner.rows + row) * 32 + corner.cols + k) * b.get(k * size + col);
      c.set(row * size + col, sum);
    }
  }
  return c;
}

struct Squares {
  Random random;
  Elements a = random.integers(ElementType::F16, 1024, -4, 4);
  Elements b = random.integers(ElementType::F16, 1024, -4, 4);
  DeviceMemory device_a{a};
  DeviceMemory device_b{b};
  DeviceMemory c{4096};
};

TEST(Cube, AnAccumulatorReturnsToL1ThroughRelu) {
  const Squares s;
  launch_chained_product(s.c.data<float>(), s.device_a.data(), s.device_b.data());
  Elements first = square_product(s.a, {}, s.b, 32);
  for (int index = 0; index < first.count(); ++index) first.set(index, std::max(first.get(index), 0.0));
  EXPECT_TRUE(holds(s.c.data(), square_product(first, {}, s.b, 32)));
}

TEST(Cube, TheFractalsOfATileLeftGoAcrossButDownOnThe950) {
  const Squares s;
  launch_second_fractal_product(s.c.data<float>(), s.device_a.data(), s.device_b.data());
  EXPECT_TRUE(holds(s.c.data(), square_product(s.a, is_950() ? Extents{16, 0} : Extents{0, 16}, s.b, 16)));
}

TEST(Cube, ACompactTileTakesRoomOnlyForItsValidFractals) {
  const Squares s;
  launch_compact_product(s.c.data<float>(), s.device_a.data(), s.device_b.data());
  EXPECT_TRUE(holds(s.c.data(), square_product(s.a, is_950() ? Extents{0, 16} : Extents{16, 0}, s.b, 16)));
}

TEST(Cube, AMatTileCanBeStored) {
  if (is_950()) GTEST_SKIP() << "the 950 has no such store";
  const Elements matrix = Random().bits(ElementType::F32, 256);
  const DeviceMemory src(matrix), dst(1024);
  launch_mat_copy(dst.data<float>(), src.data<float>());
  EXPECT_TRUE(holds(dst.data(), matrix));
}

TEST(CubeDeathTest, AWindowMustLieWithinItsSource) {
  const Squares s;
  const auto multiply = [&](Extents corner) {
    launch_window_product(s.c.data<float>(), s.device_a.data(), s.device_b.data(), corner);
  };
  multiply({16, 16});
  EXPECT_TRUE(holds(s.c.data(), square_product(s.a, {16, 16}, s.b, 16)));
  expect_error([&] { multiply({16, 32}); }, "TEXTRACT", {"16x16 window at row 16, column 32", "32x32 source"});
}

TEST(CubeDeathTest, EachBufferHasTheSizeOfItsChip) {
  struct Case {
    Buffer buffer;
    const char* instruction;
    std::string name;
    int kilobytes;
  };
  const Case kCases[] = {{Buffer::L1, "TLOAD", "L1", 512},
                         {Buffer::L0A, "TMOV", "L0A", 64},
                         {Buffer::L0B, "TMOV", "L0B", 64},
                         {Buffer::L0C, "TMATMUL", "L0C", is_950() ? 256 : 128},
                         {Buffer::Bias, "TMOV", "bias buffer", is_950() ? 4 : 1},
                         {Buffer::Scaling, "TMOV", "scaling buffer", is_950() ? 4 : 2}};
  const DeviceMemory kilobyte(1024);
  for (const Case& c : kCases) {
    const int size = c.kilobytes * 1024;
    launch_buffer_write(c.buffer, size - 1024, kilobyte.data());
    finish();
    expect_error([&] { launch_buffer_write(c.buffer, size - 512, kilobyte.data()); }, c.instruction,
                 {"takes 1024 bytes", c.name + " holds " + std::to_string(size)});
  }
  expect_error([&] { launch_buffer_write(Buffer::Ub, 0, kilobyte.data()); }, "TLOAD", {"a cube core does not have"});
}

TEST(CubeDeathTest, AProductNeedsRowsThatFitItsTiles) {
  const DeviceMemory memory(1 << 16);
  const auto multiply = [&](int m) {
    const View rows = matrix_view(memory.data(), m, 16, 16);
    launch_product({ElementType::F32, ElementType::F32, m, 16, 16, rows, rows, matrix_view(memory.data(), 16, 16, 16)});
  };
  multiply(kMaxM);
  finish();
  expect_error([&] { multiply(0); }, "TMATMUL", {"are 0, 16 and 16", "from 1 to 4095"});
  expect_error([&] { multiply(kMaxM + 1); }, "TLOAD", {"49x16 elements", "48x96 float tile"});
}

}  // namespace
