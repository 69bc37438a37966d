// Models of the instructions that fill and rearrange.
#include <algorithm>
#include <cmath>

#include "scene.hpp"

namespace tilepod::test {
namespace {

using namespace simd::test;

Shape whole(const Scene& s, int tile) { return {s.format(tile).rows, s.format(tile).cols}; }

void expand(Scene& s) {
  const Exact scalar = s.pick_scalar(s.type(0));
  s.run();
  const int unit = s.is("COL") && !kIsA5 ? 32 / s.size(0) : 1;
  for_each_element({s.shape().rows, (s.shape().cols + unit - 1) / unit * unit}, [&](int r, int c) {
    if (s.is("TEXPANDS")) return s.expect(0, r, c, scalar);
    s.expect(0, r, c, s.is("COL") ? s.get(1, 0, c) : (s.format(1).rows == 1 ? s.get(1, 0, r) : s.get(1, r, 0)));
  });
}

void count(Scene& s) {
  const Exact start = s.pick_scalar(s.type(0));
  const Shape shape{1, s.shape().cols};
  s.run(shape, s.is("tmp") ? isa::Pipe::V : isa::Pipe::S);
  const simd::BinaryOp op = s.is("descending") ? simd::BinaryOp::Sub : simd::BinaryOp::Add;
  for_each_element(shape, [&](int r, int c) { s.expect(0, r, c, result_of(op, s.type(0), start, c)); });
  if (s.is("tmp")) s.expect_scratch_on_910(s.size(0) == 4 ? 768 : 1792);
}

void triangle(Scene& s) {
  const int diagonal = s.random(-s.shape().rows, s.shape().cols);
  s.set_mode(diagonal);
  s.run();
  for_each_element(s.shape(), [&](int r, int c) {
    s.expect(0, r, c, (s.is("upper") ? c >= r + diagonal : c <= r + diagonal) ? 1 : 0);
  });
}

/// As the paper that defines Philox4x32 gives it.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> x, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
    const std::uint64_t a = 0xd2511f53ULL * x[0];
    const std::uint64_t b = 0xcd9e8d57ULL * x[2];
    x = {static_cast<std::uint32_t>(b >> 32) ^ x[1] ^ key[0], static_cast<std::uint32_t>(b),
         static_cast<std::uint32_t>(a >> 32) ^ x[3] ^ key[1], static_cast<std::uint32_t>(a)};
  }
  return x;
}

void draw(Scene& s) {
  ASSERT_EQ(philox({}, {})[0], 0x6627e8d5);  // the known answer of Random123
  s.set_mode(-3);
  s.run();
  for_each_element(s.shape(), [&](int r, int c) {
    const std::uint32_t at = r * s.shape().cols + c;
    const std::uint32_t carry = at / 4 >= 3 ? 1 : 0;
    s.expect(0, r, c, value_of(s.type(0), philox({at / 4 - 3, ~0U + carry, 3 + carry, 4}, {1, 2})[at % 4]));
  });
}

void pad(Scene& s) {
  const std::map<ElementType, std::array<int, 2>> highest_and_lowest = {
      {ElementType::F8E4M3, {0x7e, 0xfe}}, {ElementType::F8E5M2, {0x7c, 0xfc}}, {ElementType::HiF8, {0x6f, 0xef}},
      {ElementType::F8E8M0, {0xfe, 0}},    {ElementType::F4E2M1, {0x77, 0xff}}, {ElementType::F4E1M2, {0x77, 0xff}}};
  const Exact padding = is_byte_float(s.format(0).element)
                            ? highest_and_lowest.at(s.format(0).element)[s.is("lowest") ? 1 : 0]
                            : value_of(s.type(0), bits_of(s.type(0), s.is("lowest") ? -INFINITY : INFINITY));
  const bool is_in_place = s.overlays(1) && s.format(0).cols == s.format(1).cols;
  s.run(whole(s, 0));
  for_each_element(whole(s, 0), [&](int r, int c) {
    if (r >= s.shape().rows || c >= s.shape().cols) return s.expect(0, r, c, padding);
    if (!is_in_place) s.expect(0, r, c, s.get(1, r, c));
  });
}

void transpose(Scene& s) {
  const auto [rows, cols] = s.shape();
  s.set_valid(0, {cols, rows});
  s.run();
  for_each_element(s.shape(), [&](int r, int c) { s.expect(0, c, r, s.get(1, r, c)); });
  const int group = s.size(0) == 1 ? 32 : 16;
  s.expect_scratch_on_910(cols * ((rows + group - 1) / group) * group * s.size(0));
}

void concatenate_by_lengths(Scene& s) {
  const auto [rows, cols] = s.shape();
  const int lengths = s.tiles() - 2;
  for (int r = 0; r < rows; ++r) {
    for (const int tile : {lengths, lengths + 1}) s.put(tile, r, 0, s.random(0, 80) * s.size(tile));
  }
  s.run();
  for (int r = 0; r < rows; ++r) {
    const int left = static_cast<int>(s.get(lengths, r, 0)) / s.size(lengths);
    const int total = std::min(cols, left + static_cast<int>(s.get(lengths + 1, r, 0)) / s.size(lengths + 1));
    for (int c = 0; c < total; ++c) s.expect(0, r, c, c < left ? s.get(1, r, c) : s.get(2, r, c - left));
    if (s.tiles() == 6) s.expect(3, r, 0, total * s.size(3));
  }
}

void concatenate(Scene& s) {
  if (s.tiles() > 3) return concatenate_by_lengths(s);
  const int left = s.shape().cols;
  const Shape shape{s.shape().rows, left + s.random(0, 64)};
  s.set_valid(0, shape);
  s.set_valid(2, {shape.rows, shape.cols - left});
  s.run(shape);
  for_each_element(shape, [&](int r, int c) { s.expect(0, r, c, c < left ? s.get(1, r, c) : s.get(2, r, c - left)); });
}

/// Whether the variant's pattern takes position `i`: its digits read from the right.
bool takes(const Scene& s, int i) {
  for (const std::string_view digits : {"0101", "1010", "0001", "0010", "0100", "1000"}) {
    if (s.is(digits)) return digits[3 - i % 4] == '1';
  }
  return true;
}

void gather_by_pattern(Scene& s) {
  s.run();
  int taken = 0;
  for_each_element(s.shape(), [&](int r, int c) {
    if (s.is("rows")) {
      if (takes(s, r)) s.expect(0, taken++ / s.shape().cols, c, s.get(1, r, c));
      return;
    }
    const Exact value = s.get(1, r, c);
    if (c == 0 && s.size(0) == 8) taken = r * s.format(0).cols / 2;
    if (takes(s, c)) s.expect(0, 0, taken++, value);
  });
}

void gather_positions(Scene& s) {
  const auto [rows, cols] = s.shape();
  const int first = s.random(0, 1000);
  s.set_mode(first);
  for (int r = 0; r < rows; ++r) s.put(2, r, 0, s.random(0, 7));
  s.run();
  if (s.is_empty()) return;
  for (int r = 0; r < rows; ++r) {
    int found = 0;
    for (int c = 0; c < cols; ++c) {
      if (!(s.is("above") ? s.get(1, r, c) > s.get(2, r, 0) : s.get(1, r, c) == s.get(2, r, 0))) continue;
      if (found < s.format(0).cols) s.expect(0, r, found, first + r * cols + c);
      ++found;
    }
    s.expect(3, r, 0, found);
  }
  s.expect_scratch_on_910(34 * (32 + 96 * 4 + s.size(1)));
}

void gather(Scene& s) {
  if (s.tiles() == 2) return gather_by_pattern(s);
  if (s.tiles() == 4) return gather_positions(s);
  for_each_element(s.shape(),
                   [&](int r, int c) { s.put(2, r, c, s.random(0, s.format(1).rows * s.format(1).cols - 1)); });
  s.run();
  for_each_element(s.shape(), [&](int r, int c) { s.expect(0, r, c, s.get(1, 0, static_cast<int>(s.get(2, r, c)))); });
  if (s.size(0) == 2) s.expect_scratch_on_910(4 * s.shape().rows * s.shape().cols);
}

void gather_blocks(Scene& s) {
  const int per_block = 32 / s.size(0);
  const Shape blocks{s.shape().rows, (s.shape().cols + per_block - 1) / per_block};
  for_each_element(blocks, [&](int r, int c) { s.put(2, r, c, 32 * s.random(0, 100)); });
  s.run();
  for_each_element({blocks.rows, blocks.cols * per_block}, [&](int r, int c) {
    const Exact value = s.get(1, 0, static_cast<int>(s.get(2, r, c / per_block)) / s.size(0) + c % per_block);
    if (c < s.shape().cols) s.expect(0, r, c, value);
  });
}

void scatter(Scene& s) {
  const auto [dst_rows, dst_cols] = whole(s, 0);
  std::vector<Exact> expected(dst_rows * dst_cols);
  if (s.tiles() == 3) {
    for_each_element(s.shape(),
                     [&](int r, int c) { s.put(2, r, c, s.random(0, static_cast<int>(expected.size()) - 1)); });
    s.run();
    for_each_element(s.shape(), [&](int r, int c) { expected[static_cast<int>(s.get(2, r, c))] = s.get(1, r, c); });
  } else {
    const Shape shape{(s.shape().rows + 4) / 5, (s.shape().cols + 4) / 5};
    s.set_valid(1, shape);
    s.run(shape);
    if (s.is("P1111")) return for_each_element(shape, [&](int r, int c) { s.expect(0, r, c, s.get(1, r, c)); });
    std::vector<int> places;
    for (int i = 0; i < dst_cols; ++i) {
      if (takes(s, i)) places.push_back(i);
    }
    for_each_element(shape, [&](int r, int c) {
      expected[s.is("rows") ? places[r] * s.format(0).cols + c : r * s.format(0).cols + places[c]] = s.get(1, r, c);
    });
  }
  for (int i = 0; i < dst_rows * dst_cols; ++i) s.expect(0, 0, i, expected[i]);
}

void interleave(Scene& s) {
  const Shape each{s.shape().rows, s.shape().cols / 2 * 2};
  for (int tile = 0; tile < s.tiles(); ++tile) s.set_valid(tile, each);
  const Shape both{each.rows, (s.tiles() - 2) * each.cols};
  s.run(both);
  for_each_element(both, [&](int r, int c) {
    if (s.is("TDEINTERLEAVE")) return s.expect(c % 2, r, c / 2, s.get(2 + c / each.cols, r, c % each.cols));
    s.expect(c / each.cols, r, c % each.cols, s.get(2 + c % 2, r, c / 2));
  });
}

}  // namespace

void add_movement_models(Models& models) {
  models["TEXPANDS"] = models["TROWEXPAND"] = models["TCOLEXPAND"] = expand;
  models["TCI"] = count;
  models["TTRI"] = triangle;
  models["TFILLPAD"] = models["TFILLPAD_INPLACE"] = models["TFILLPAD_EXPAND"] = pad;
  models["TTRANS"] = transpose;
  models["TCONCAT"] = concatenate;
  models["TGATHER"] = gather;
  models["TGATHERB"] = gather_blocks;
  models["TSCATTER"] = scatter;
  models["TRANDOM"] = draw;
  models["TINTERLEAVE"] = models["TDEINTERLEAVE"] = interleave;
}

}  // namespace tilepod::test
