// Models of the instructions that compute.
#include <algorithm>
#include <cmath>
#include <optional>

#include "scene.hpp"

namespace tilepod::test {
namespace {

using namespace simd::test;
using simd::BinaryOp, simd::Comparison, simd::TernaryOp, simd::UnaryOp;
using enum BinaryOp;

int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }
int elements(const Scene& s) { return s.shape().rows * s.shape().cols; }

void expect_each(Scene& s, const std::function<Exact(int, int)>& value_at, int tolerance = 0) {
  for_each_element(s.shape(), [&](int r, int c) { s.expect(0, r, c, value_at(r, c), tolerance); });
}

void unary(Scene& s, UnaryOp op) {
  s.run();
  const bool divides = op == UnaryOp::Rsqrt && (kIsA5 || s.is("tmp"));
  const auto value_at = [&](int r, int c) {
    if (op == UnaryOp::Not && is_float(s.type(0))) return value_of(s.type(0), ~s.bits(1, r, c) & 0xffff);
    if (!divides) return result_of(op, s.type(0), s.get(1, r, c));
    return result_of(UnaryOp::Recip, s.type(0), result_of(UnaryOp::Sqrt, s.type(0), s.get(1, r, c)));
  };
  expect_each(s, value_at, tolerance_of(op, s.type(0)));
  if (s.is("tmp") && !s.is_empty()) s.expect_scratch_on_910(32);
}

Exact chips_result_of(BinaryOp op, ElementType type, Exact a, Exact b) {
  if (size_of(type) == 8 && op == Rem) return b == 0 ? 0 : result_of(Fmod, type, a, b);
  if (size_of(type) == 8 && (op == Shl || op == Shr)) return result_of(op, type, a, bits_of(type, b) % 64);
  if (kIsA5 || type != ElementType::F32 || (op != Rem && op != Fmod)) return result_of(op, type, a, b);
  const Exact quotient = result_of(Div, type, a, b);
  return result_of(Sub, type, a, result_of(Mul, type, op == Rem ? std::floor(quotient) : std::trunc(quotient), b));
}

void binary(Scene& s, BinaryOp op) {
  const Exact scalar = s.pick_scalar(s.type(0));
  s.run();
  const auto value_at = [&](int r, int c) {
    const Exact a = s.get(1, r, c);
    const Exact b = s.tiles() == 3 ? s.get(2, r, c) : scalar;
    return s.is("reversed") ? chips_result_of(op, s.type(0), b, a) : chips_result_of(op, s.type(0), a, b);
  };
  expect_each(s, value_at, tolerance_of(op, s.type(0)));
  if (!s.is("tmp") || s.is_empty()) return;
  const auto [rows, cols] = s.shape();
  if (op == Xor || (op == Pow && is_float(s.type(0)))) s.expect_scratch_on_910(rows * cols * s.size(0));
  if (op == Rem) s.expect_scratch_on_910(cols * 4 + (s.tiles() == 3 ? round_up(cols, 64) / 8 : 0));
  if (op == LeakyRelu) s.expect_scratch_on_910(rows * round_up(cols, 8) / 8);
}

void then_add(Scene& s, BinaryOp op) {
  const Exact scalar = s.pick_scalar(s.type(0));
  s.run();
  expect_each(s, [&](int r, int c) {
    const Exact first = result_of(op, s.type(0), s.get(1, r, c), s.tiles() == 4 ? s.get(2, r, c) : scalar);
    return result_of(Add, s.type(0), first, s.get(s.tiles() - 1, r, c));
  });
}

/// Tile 1 times `factor` plus `addend`. A tile beyond the last is the scalar.
void multiply_add(Scene& s, TernaryOp op, int factor, int addend) {
  const Exact scalar = s.pick_scalar(s.type(1));
  const bool rounds_once = kIsA5 && s.is("TAXPY") && s.type(0) == ElementType::F16;
  s.run();
  expect_each(s, [&](int r, int c) {
    const Exact result = result_of(op, rounds_once ? ElementType::F32 : s.type(0), s.get(1, r, c),
                                   factor < s.tiles() ? s.get(factor, r, c) : scalar, s.get(addend, r, c));
    return value_of(s.type(0), bits_of(s.type(0), result));
  });
}

void partial(Scene& s, BinaryOp op) {
  const auto [rows, cols] = s.shape();
  std::array<Shape, 3> valid{};
  for (const int tile : {1, 2}) {
    valid[tile] = s.random(0, 2) == 0 ? s.shape() : Shape{s.random(0, rows), s.random(0, cols)};
    s.set_valid(tile, valid[tile]);
    if (s.tiles() == 6) s.set_valid(tile + 3, valid[tile]);
  }
  s.run();
  const Exact identity = op == Add ? 0 : (op == Mul ? 1 : (op == Max ? -INFINITY : INFINITY));
  for_each_element(s.shape(), [&](int r, int c) {
    const auto from = [&](int tile) -> std::optional<Exact> {
      if (r >= valid[tile % 3].rows || c >= valid[tile % 3].cols) return {};
      return s.get(tile, r, c);
    };
    const auto a = from(1);
    const auto b = from(2);
    const Exact either = a.value_or(b.value_or(value_of(s.type(0), bits_of(s.type(0), identity))));
    if (s.tiles() == 3) return s.expect(0, r, c, a && b ? result_of(op, s.type(0), *a, *b) : either);
    const bool takes_a = a && (!b || (op == Max ? *a >= *b : *a <= *b));
    const std::array indices = {from(4), from(5)};
    s.expect(0, r, c, takes_a ? either : b.value_or(either));
    s.expect(3, r, c, indices[takes_a ? 0 : 1].value_or(0));
  });
}

void convert_int4(Scene& s) {
  s.run();
  if (s.is("from")) {
    return expect_each(s, [&](int r, int c) {
      const int nibble = static_cast<int>(s.get(1, r, c / 2)) / (c % 2 == 0 ? 1 : 16) % 16;
      return nibble < 8 ? nibble : nibble - 16;
    });
  }
  const auto nibble = [&](int r, int c) {
    const Exact value = c < s.shape().cols ? s.get(1, r, c) : 0;
    return std::isnan(value) ? 0 : static_cast<int>(std::clamp(std::floor(value), -8.0L, 7.0L) + 16) % 16;
  };
  for_each_element({s.shape().rows, (s.shape().cols + 1) / 2},
                   [&](int r, int c) { s.expect(0, r, c, nibble(r, 2 * c) + 16 * nibble(r, 2 * c + 1)); });
}

void convert(Scene& s) {
  using enum ElementType;
  if (s.is("int4")) return convert_int4(s);
  const ElementType to = s.type(0);
  const ElementType from = s.type(1);
  const auto is_pair = [&](ElementType source, ElementType result) { return from == source && to == result; };
  const bool takes_detour = is_pair(F32, I16) || is_pair(F16, I16) || is_pair(F16, I8);
  const bool wraps_by_default = takes_detour || is_pair(F16, U8) || is_pair(I32, I16) || is_pair(I64, I32);
  const bool asks_to_saturate = s.is("tmp") ? s.random(0, 2) == 0 : !wraps_by_default;
  const bool saturates = asks_to_saturate || (!kIsA5 && !wraps_by_default);
  const Rounding plain = is_float(from) && !is_float(to) ? Rounding::Truncate : Rounding::NearestEven;
  const int mode = s.random(0, 6);
  const std::array roundings = {plain,          Rounding::NearestEven, Rounding::NearestAway, Rounding::Floor,
                                Rounding::Ceil, Rounding::Truncate,    Rounding::Odd};
  s.set_mode(mode);
  s.set_scalar(U8, asks_to_saturate ? 1 : 0);
  s.run();
  expect_each(s, [&](int r, int c) {
    const Exact value = is_pair(F32, F32) ? round_to_whole(s.get(1, r, c), roundings[mode]) : s.get(1, r, c);
    return value_of(to, bits_of(to, value, roundings[mode], saturates));
  });
  if (!s.is("tmp") || saturates || !takes_detour || s.is_empty()) return;
  const auto [rows, cols] = s.shape();
  if (from == F32) s.expect_scratch_on_910(32 * ((rows - 1) * s.format(1).cols / 8 + round_up(cols % 64, 8) / 8));
  const int at_once = std::min(cols, 64);
  if (from == F16) s.expect_scratch_on_910(to == I16 ? 4 * round_up(at_once, 8) : 128 + 2 * round_up(at_once, 16));
}

void narrowing(Scene& s, BinaryOp op) {
  const bool scales = s.type(1) == ElementType::I32;
  s.set_scalar(ElementType::F32, 0.375);
  s.run();
  expect_each(s, [&](int r, int c) {
    Exact value = result_of(op, scales ? ElementType::I32 : ElementType::F32, s.get(1, r, c), s.get(2, r, c));
    if (scales) value = static_cast<float>(value) * 0.375F;
    return value_of(s.type(0), bits_of(s.type(0), value <= 0 ? 0 : std::min(value, 65504.0L)));
  });
  if (scales) s.expect_scratch_on_910(4 * elements(s));
}

void compare(Scene& s) {
  const bool only_equality = s.type(1) == ElementType::I32 && !kIsA5;
  const int mode = only_equality ? 0 : s.random(0, 5);
  const Exact scalar = s.pick_scalar(s.type(1));
  const auto [rows, cols] = s.shape();
  s.set_mode(mode);
  s.set_valid(0, {rows, cols / 8});
  s.run();
  for_each_element({rows, (cols + 7) / 8}, [&](int r, int byte) {
    int bits = 0;
    for (int c = 8 * byte; c < std::min(s.shape().cols, 8 * byte + 8); ++c) {
      const Exact b = !s.is("TCMPS") ? s.get(2, r, c) : (s.tiles() == 3 ? s.get(2, 0, 0) : scalar);
      if (holds(static_cast<Comparison>(mode), s.get(1, r, c), b)) bits += 1 << c % 8;
    }
    s.expect(0, r, byte, bits);
  });
}

void choose(Scene& s) {
  const Exact scalar = s.pick_scalar(s.type(0));
  s.run();
  expect_each(s, [&](int r, int c) {
    const std::array choices = {s.tiles() == 4 ? s.get(3, r, c) : scalar, s.get(2, r, c)};
    return choices[static_cast<int>(s.get(1, r, c / 8)) >> c % 8 & 1];
  });
  if (!s.is_empty()) s.expect_scratch_on_910(s.tiles() == 4 ? 32 / s.size(0) : s.size(0));
}

/// The repeats in order, and then neighbours, all in the tile's type.
Exact sum_on_the_910(Scene& s, int row) {
  std::vector<Exact> sums(256 / s.size(0));
  for (int c = 0; c < s.shape().cols; ++c)
    sums[c % sums.size()] = result_of(Add, s.type(0), sums[c % sums.size()], s.get(1, row, c));
  for (; sums.size() > 1; sums.resize(sums.size() / 2)) {
    for (std::size_t i = 0; i < sums.size() / 2; ++i) sums[i] = result_of(Add, s.type(0), sums[2 * i], sums[2 * i + 1]);
  }
  return sums[0];
}

void reduce_rows(Scene& s, BinaryOp op) {
  const auto [rows, cols] = s.shape();
  const bool is_floating = is_float(s.type(0));
  if (op == Mul) {  // factors whose product is exact in any order, and not zero
    for_each_element(s.shape(),
                     [&](int r, int c) { s.put(1, r, c, s.random(0, 20) == 0 ? 3 : 2 * s.random(0, 1) - 1); });
  }
  s.run();
  if (s.is_empty()) return;
  for (int r = 0; r < rows; ++r) {
    Exact result = s.get(1, r, 0);
    for (int c = 1; c < cols; ++c)
      result = result_of(op, is_floating ? ElementType::F32 : s.type(0), result, s.get(1, r, c));
    if (is_floating && op == Add && !kIsA5) result = sum_on_the_910(s, r);
    s.expect(0, r, 0, value_of(s.type(0), bits_of(s.type(0), result)));
  }
  s.expect_scratch_on_910(!is_floating || op == Mul ? 32 : (cols * s.size(0) > 256 ? rows * 256 : 0));
}

void reduce_columns(Scene& s, BinaryOp op) {
  const bool in_pairs = s.is("tmp") && s.random(0, 3) != 0;
  s.set_mode(in_pairs ? 1 : 0);
  s.run();
  if (s.is_empty()) return;
  for (int c = 0; c < s.shape().cols; ++c) {
    std::vector<Exact> left(s.shape().rows);
    for (int r = 0; r < s.shape().rows; ++r) left[r] = s.get(1, r, c);
    for (; in_pairs && left.size() > 1; left.resize(left.size() / 2)) {
      for (std::size_t i = 0; i < left.size() / 2; ++i)
        left[i] = result_of(op, s.type(0), left[2 * i], left[2 * i + 1]);
      if (left.size() % 2 != 0) left[0] = result_of(op, s.type(0), left[0], left.back());
    }
    for (std::size_t i = 1; i < left.size(); ++i) left[0] = result_of(op, s.type(0), left[0], left[i]);
    s.expect(0, 0, c, left[0]);
  }
  if (in_pairs) s.expect_scratch(s.shape().rows / 2 * s.shape().cols * s.size(0));
}

void locate(Scene& s, BinaryOp op) {
  const bool by_row = s.is("ROW");
  const int src = s.tiles() - 1;
  const auto [rows, cols] = s.shape();
  s.run();
  if (s.is_empty()) return;
  for (int line = 0; line < (by_row ? rows : cols); ++line) {
    const auto at = [&](int i) { return by_row ? s.get(src, line, i) : s.get(src, i, line); };
    int best = 0;
    Exact extreme = at(0);
    for (int i = 1; i < (by_row ? cols : rows); ++i) {
      const bool is_better = std::isnan(at(i)) || (op == Max ? at(i) > at(best) : at(i) < at(best));
      if (is_better && !std::isnan(at(best))) best = i;
      extreme = result_of(op, s.type(src), extreme, at(i));
    }
    s.expect(src - 1, by_row ? line : 0, by_row ? 0 : line, best);
    if (src == 2) s.expect(0, by_row ? line : 0, by_row ? 0 : line, extreme);
  }
  const int repeats = round_up(cols * s.size(src), 256) / 256;
  const int part = std::min(256, round_up(cols * s.size(src), 32));
  if (by_row && (src == 2 || repeats > 1)) s.expect_scratch_on_910(rows * repeats * 2 * s.size(src));
  if (!by_row) s.expect_scratch_on_910(std::min(s.size(src) == 2 ? part * (4 - src) : part, 160 * s.size(src)));
}

void add_pairs(Scene& s) {
  s.run();
  for_each_element({s.shape().rows, s.shape().cols / 2}, [&](int r, int c) {
    s.expect(0, r, c, result_of(Add, s.type(0), s.get(1, r, 2 * c), s.get(1, r, 2 * c + 1)));
  });
}

void expand_and_combine(Scene& s, BinaryOp op) {
  const auto [rows, cols] = s.shape();
  const bool by_row = s.is("ROW");
  const bool by_value = !s.format(1).row_major || !s.format(2).row_major;
  const Shape valid = by_row ? Shape{rows, by_value ? 1 : 32 / s.size(0)} : Shape{1, cols};
  const int narrow = by_value ? (s.format(1).row_major ? 2 : 1) : s.random(1, 2);
  s.set_valid(narrow, valid);
  s.run();
  const auto value_at = [&](int r, int c) {
    const auto operand = [&](int tile) {
      return tile == narrow ? s.get(tile, r % valid.rows, c % valid.cols) : s.get(tile, r, c);
    };
    const Exact result = result_of(op, s.type(0), operand(1), operand(2));
    return s.is("EXPDIF") ? result_of(UnaryOp::Exp, s.type(0), result) : result;
  };
  expect_each(s, value_at, s.is("EXPDIF") ? 1 : 0);
  if (by_value && !s.is_empty()) s.expect_scratch_on_910(32 * round_up(rows, 8));
}

void quantise(Scene& s) {
  s.run();
  for_each_element(s.shape(), [&](int r, int c) {
    Exact scaled = result_of(Mul, ElementType::F32, s.get(1, r, c), s.get(2, r, 0));
    if (s.tiles() == 4) scaled = result_of(Add, ElementType::F32, scaled, s.get(3, r, 0));
    s.expect(0, r, c, value_of(s.type(0), bits_of(s.type(0), scaled)));
    if (!kIsA5) s.expect(1, r, c, NAN);  // it works in the source
  });
  s.expect_scratch_on_910(4 * s.shape().rows * s.shape().cols);
}

void dequantise(Scene& s) {
  s.run();
  for_each_element(s.shape(), [&](int r, int c) {
    const Exact centred = result_of(Sub, ElementType::F32, s.get(1, r, c), s.get(3, r, 0));
    s.expect(0, r, c, result_of(Mul, ElementType::F32, centred, s.get(2, r, 0)));
  });
}

template <typename Op>
void add(Models& models, void (*model)(Scene&, Op), const char* prefix, const char* suffix,
         std::initializer_list<std::pair<const char*, Op>> operations) {
  for (const auto& [name, op] : operations) {
    models[std::string(prefix) + name + suffix] = [model, chosen = op](Scene& s) { model(s, chosen); };
  }
}

}  // namespace

void add_arithmetic_models(Models& models) {
  using enum UnaryOp;
  add(models, unary, "T", "",
      {{"EXP", Exp},
       {"LOG", Log},
       {"SQRT", Sqrt},
       {"RSQRT", Rsqrt},
       {"RECIP", Recip},
       {"ABS", Abs},
       {"NEG", Neg},
       {"NOT", Not},
       {"RELU", Relu}});
  for (const char* suffix : {"", "S"}) {
    add(models, binary, "T", suffix,
        {{"ADD", Add},
         {"SUB", Sub},
         {"MUL", Mul},
         {"DIV", Div},
         {"MAX", Max},
         {"MIN", Min},
         {"AND", And},
         {"OR", Or},
         {"XOR", Xor},
         {"SHL", Shl},
         {"SHR", Shr},
         {"REM", Rem},
         {"FMOD", Fmod},
         {"POW", Pow}});
  }
  add(models, binary, "T", "RELU", {{"P", LeakyRelu}, {"L", LeakyRelu}, {"SUB", SubRelu}});
  add(models, then_add, "T", "C", {{"ADD", Add}, {"SUB", Sub}, {"ADDS", Add}, {"SUBS", Sub}});
  models["TAXPY"] = models["TMULADDDST"] = [](Scene& s) { multiply_add(s, TernaryOp::MulAdd, 2, 0); };
  models["TFUSEDMULADD"] = [](Scene& s) { multiply_add(s, TernaryOp::MulAdd, 0, 2); };
  models["TFUSEDMULADDRELU"] = [](Scene& s) { multiply_add(s, TernaryOp::MulAddRelu, 0, 2); };
  add(models, partial, "TPART", "",
      {{"ADD", Add}, {"MUL", Mul}, {"MAX", Max}, {"MIN", Min}, {"ARGMAX", Max}, {"ARGMIN", Min}});
  models["TCVT"] = convert;
  models["TQUANT"] = quantise;
  models["TDEQUANT"] = dequantise;
  add(models, narrowing, "T", "", {{"ADDRELUCONV", Add}, {"SUBRELUCONV", Sub}, {"ADDDEQRELU", Add}});
  models["TCMP"] = models["TCMPS"] = compare;
  models["TSEL"] = models["TSELS"] = choose;
  add(models, reduce_rows, "TROW", "", {{"SUM", Add}, {"PROD", Mul}, {"MAX", Max}, {"MIN", Min}});
  add(models, reduce_columns, "TCOL", "", {{"SUM", Add}, {"PROD", Mul}, {"MAX", Max}, {"MIN", Min}});
  models["TPAIRREDUCESUM"] = add_pairs;
  for (const char* prefix : {"TROW", "TCOL"}) {
    add(models, locate, prefix, "", {{"ARGMAX", Max}, {"ARGMIN", Min}});
    add(models, expand_and_combine, (prefix + std::string("EXPAND")).c_str(), "",
        {{"ADD", Add}, {"SUB", Sub}, {"MUL", Mul}, {"DIV", Div}, {"MAX", Max}, {"MIN", Min}, {"EXPDIF", Sub}});
  }
}

}  // namespace tilepod::test
