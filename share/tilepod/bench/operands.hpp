// Matrices whose product is exact in every type, and quick to predict.
#pragma once

#include "runner.hpp"

namespace tilepod::bench {

/// A's rows and B's columns repeat after prime counts, so the product has few distinct elements. A is sparse enough
/// that no sum over `terms` such products passes 256, up to which bfloat16 holds every whole number.
class Operands {
 public:
  Operands(const ops::GemmProblem& problem, int terms)
      : problem_(problem), spacing_(ops::ceil_div(problem.k, 256 / terms)) {}

  std::vector<Element> a(int rank, ops::Range rows) const {
    const std::vector<Element> kinds =
        table(kRowKinds, [&](int64_t row, int64_t depth) { return a_at(rank, row, depth); });
    return stored(problem_.layout_a, rows.count, problem_.k, [&](int64_t row, int64_t depth) {
      return kinds[(rows.first + row) % kRowKinds * problem_.k + depth];
    });
  }

  std::vector<Element> b(int rank) const {
    const std::vector<Element> kinds =
        table(kColumnKinds, [&](int64_t col, int64_t depth) { return b_at(rank, col, depth); });
    return stored(problem_.layout_b, problem_.k, problem_.n,
                  [&](int64_t depth, int64_t col) { return kinds[col % kColumnKinds * problem_.k + depth]; });
  }

  /// The sum of A B over the pairs of ranks that the operands come from.
  template <typename Out>
  std::vector<Out> product(const std::vector<std::pair<int, int>>& ranks_of_a_and_b, ops::Range rows) const {
    std::vector<Out> kinds(kRowKinds * kColumnKinds);
    for (int64_t row = 0; row < kRowKinds; ++row) {
      for (int64_t col = 0; col < kColumnKinds; ++col) {
        int sum = 0;
        for (const auto& [of_a, of_b] : ranks_of_a_and_b) {
          for (int64_t depth = row % spacing_; depth < problem_.k; depth += spacing_) {
            sum += a_at(of_a, row, depth) * b_at(of_b, col, depth);
          }
        }
        kinds[row * kColumnKinds + col] = element_of<Out>(sum);
      }
    }
    std::vector<Out> values(rows.count * problem_.n);
    for (int64_t row = 0; row < rows.count; ++row) {
      const Out* kind = &kinds[(rows.first + row) % kRowKinds * kColumnKinds];
      for (int64_t col = 0; col < problem_.n; ++col) values[row * problem_.n + col] = kind[col % kColumnKinds];
    }
    return values;
  }

 private:
  static constexpr int64_t kRowKinds = 199;
  static constexpr int64_t kColumnKinds = 37;

  int a_at(int rank, int64_t row, int64_t depth) const {
    return depth % spacing_ == row % spacing_ ? sign(pattern(rank * kRowKinds + row, depth)) : 0;
  }
  static int b_at(int rank, int64_t col, int64_t depth) { return sign(pattern(-1 - rank * kColumnKinds - col, depth)); }
  static int sign(int value) { return value < 0 ? -1 : 1; }

  template <typename Value>
  std::vector<Element> table(int64_t kinds, Value value) const {
    const Element elements[] = {element_of<Element>(-1), element_of<Element>(0), element_of<Element>(1)};
    std::vector<Element> values(kinds * problem_.k);
    for (int64_t kind = 0; kind < kinds; ++kind) {
      for (int64_t depth = 0; depth < problem_.k; ++depth)
        values[kind * problem_.k + depth] = elements[value(kind, depth) + 1];
    }
    return values;
  }

  template <typename Value>
  static std::vector<Element> stored(ops::MatrixLayout layout, int64_t rows, int64_t cols, Value value) {
    std::vector<Element> values(ops::stored_elements<Element>(layout, rows, cols));
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t col = 0; col < cols; ++col) {
        values[ops::stored_index<Element>(layout, rows, cols, row, col)] = value(row, col);
      }
    }
    return values;
  }

  ops::GemmProblem problem_;
  int64_t spacing_;
};

}  // namespace tilepod::bench
