#include "simd/copy.hpp"

#include <array>
#include <cstring>

#include "support.hpp"

namespace tilepod::simd::test {
namespace {

constexpr std::array kAllLayouts = {Layout::ND, Layout::DN,  Layout::NZ,     Layout::ZZ,
                                    Layout::ZN, Layout::Acc, Layout::Spaced, Layout::OddFractals};

/// Where the copied window lies in a matrix.
struct Margins {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t bottom = 0;
  std::int64_t right = 0;
};

void check_all_layouts(std::int64_t size, std::int64_t rows, std::int64_t cols, Margins to, Margins from) {
  Random random(1);
  for (const Layout src_layout : kAllLayouts) {
    const Storage source = storage_of(src_layout, from.top + rows + from.bottom, from.left + cols + from.right, size);
    Buffer src_buffer(source.bytes, random);
    const MatrixView src = source.in(src_buffer).from(from.top, from.left);
    for (const Layout dst_layout : kAllLayouts) {
      SCOPED_TRACE(testing::Message() << rows << " x " << cols << " from layout " << static_cast<int>(src_layout)
                                      << " to " << static_cast<int>(dst_layout));
      const Storage result = storage_of(dst_layout, to.top + rows + to.bottom, to.left + cols + to.right, size);
      const Buffer before(result.bytes, random);
      Buffer expected = before;
      for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t col = 0; col < cols; ++col) {
          std::memcpy(result.in(expected).at(to.top + row, to.left + col), src.at(row, col), size);
        }
      }
      on_every_target([&] {
        Buffer dst = before;
        copy_matrix(result.in(dst).from(to.top, to.left), src, rows, cols, size);
        EXPECT_TRUE(dst.equals(expected));
      });
    }
  }
}

class CopyElementsOf : public testing::TestWithParam<std::int64_t> {};

TEST_P(CopyElementsOf, WholeMatrices) {
  check_all_layouts(GetParam(), 64, 96, {}, {});
  check_all_layouts(GetParam(), 16, 32 / GetParam(), {}, {});
}

TEST_P(CopyElementsOf, WindowsOnFractalEdges) {
  check_all_layouts(GetParam(), 64, 64, {}, {32, 32, 0, 32});
  check_all_layouts(GetParam(), 45, 70, {32, 0, 0, 32}, {});
}

TEST_P(CopyElementsOf, WindowsAnywhere) {
  Random random(2);
  const auto margin = [&] { return between(random, 0, 19); };
  for (int i = 0; i < 12; ++i) {
    const Margins to{margin(), margin(), margin(), margin()};
    const Margins from{margin(), margin(), margin(), margin()};
    const std::int64_t rows = between(random, 1, 70);
    check_all_layouts(GetParam(), rows, between(random, 1, 70), to, from);
  }
}

TEST_P(CopyElementsOf, ThinAndEmptyMatrices) {
  check_all_layouts(GetParam(), 1, 1500, {}, {0, 3, 0, 0});
  check_all_layouts(GetParam(), 300, 1, {}, {});
  check_all_layouts(GetParam(), 0, 5, {1, 1, 1, 1}, {1, 1, 1, 1});
  check_all_layouts(GetParam(), 5, 0, {1, 1, 1, 1}, {1, 1, 1, 1});
}

INSTANTIATE_TEST_SUITE_P(Simd, CopyElementsOf, testing::Values(1, 2, 4, 8), testing::PrintToStringParamName());

TEST(Copy, PagesOutsideTheCacheArriveWhole) {
  Random random(3);
  for (const std::int64_t bytes :
       {kPageBytes, kPageBytes + 1, 3 * kPageBytes - 1, 4 * kPageBytes, 9 * kPageBytes + 70}) {
    Buffer src(bytes + 3, random);
    const Buffer before(bytes + 128, random);
    Buffer expected = before;
    std::memcpy(expected.data() + 33, src.data() + 3, bytes);
    on_every_target([&] {
      Buffer dst = before;
      copy_uncached(dst.data() + 33, src.data() + 3, bytes);
      EXPECT_TRUE(dst.equals(expected)) << bytes;
    });
  }
}

TEST(Copy, FollowsZeroAndNegativeStrides) {
  std::array<char, 3> letters = {'a', 'b', 'c'};
  on_every_target([&] {
    std::string text(6, '.');
    const MatrixView backwards_twice{reinterpret_cast<std::byte*>(&letters.back()), {0}, {-1}};
    copy_matrix({reinterpret_cast<std::byte*>(text.data()), {3}, {1}}, backwards_twice, 2, 3, 1);
    EXPECT_EQ(text, "cbacba");
  });
}

}  // namespace
}  // namespace tilepod::simd::test
