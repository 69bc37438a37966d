// Models of the instructions that sort and count.
#include <algorithm>
#include <cmath>

#include "scene.hpp"

namespace tilepod::test {
namespace {

using namespace simd::test;

/// A score, and an index in the last 32 of its 64 bits.
using Record = std::vector<Exact>;

int width_of_record(const Scene& s) { return 8 / s.size(0); }

void expect_sorted(Scene& s, int row, int first, std::vector<Record> records) {
  std::ranges::stable_sort(records, [](const Record& a, const Record& b) { return a[0] > b[0]; });
  for (const Record& record : records) {
    for (const Exact value : record) s.expect(0, row, first++, value);
  }
}

void sort_groups(Scene& s) {
  const int rows = s.shape().rows;
  const int cols = s.shape().cols;
  for_each_element(s.shape(), [&](int r, int c) {
    s.put(1, r, c, s.random(-9, 9));
    s.put(2, r, c, s.random(0, 9999));
  });
  const int groups = (cols + 31) / 32;
  s.run({rows, 32 * groups});
  for_each_element({rows, groups}, [&](int r, int group) {
    std::vector<Record> records(32, Record(width_of_record(s)));
    for (int c = 32 * group; Record & record : records) {
      record[0] = c < cols ? s.get(1, r, c) : -INFINITY;
      record[record.size() / 2] = value_of(s.type(0), c < cols ? s.bits(2, r, c) : 0);
      ++c;
    }
    expect_sorted(s, r, 32 * group * width_of_record(s), records);
  });
  if (cols % 32 != 0) s.expect_scratch_on_910(32 * groups * s.size(0));
}

void merge(Scene& s) {
  const int length = 64 * s.random(1, 2);
  const int width = width_of_record(s);
  const Shape shape{1, 4 * length * s.random(1, 2)};
  for (int c = 0, score = 0; c < shape.cols; c += width) {
    score = c % length == 0 ? s.random(0, 20) : score - s.random(0, 2);
    s.put(1, 0, c, score);
  }
  for (const int tile : {0, 1}) s.set_valid(tile, shape);
  s.set_mode(length);
  s.run({1, shape.cols / width});
  for (int first = 0; first < shape.cols; first += 4 * length) {
    std::vector<Record> records(4 * length / width);
    for (int c = 0; c < 4 * length; ++c) records[c / width].push_back(s.get(1, 0, first + c));
    expect_sorted(s, 0, first, records);
  }
}

void count_bytes(Scene& s) {
  const int byte = s.is("BYTE_0") ? 0 : s.is("BYTE_1") ? 1 : 3;
  for (int r = 0; r < s.format(2).rows; ++r) s.put(2, r, 0, s.random(0, 3) == 0 ? 255 : 0);
  s.run();
  for (int r = 0; r < s.shape().rows; ++r) {
    std::array<int, 256> at_most{};
    for (int c = 0; c < s.shape().cols; ++c) {
      const auto byte_of = [&](int which) { return s.bits(1, r, c) >> 8 * which & 255; };
      bool matches = true;
      for (int higher = byte + 1; higher < s.size(1); ++higher)
        matches &= byte_of(higher) == s.bits(2, s.size(1) == 2 ? r : 3 - higher, 0);
      for (std::size_t bin = byte_of(byte); matches && bin < at_most.size(); ++bin) ++at_most[bin];
    }
    for (int bin = 0; bin < 256; ++bin) s.expect(0, r, bin, at_most[bin]);
  }
}

}  // namespace

void add_sorting_models(Models& models) {
  models["TSORT32"] = sort_groups;
  models["TMRGSORT"] = merge;
  models["THISTOGRAM"] = count_bytes;
}

}  // namespace tilepod::test
