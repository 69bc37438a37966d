#include "testkit/inputs.hpp"

#include <array>
#include <cmath>

#include "events/mix.hpp"

namespace tilepod::testkit {
namespace {

using events::key_of;

enum Stream : std::uint8_t { kInput, kA, kB, kKind };

/// From 0 to 1.
double fraction_of(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

double whole_between(std::uint64_t bits, double least, double most) {
  return least + std::floor(fraction_of(bits) * (most - least + 1));
}

double random_input(Type type, std::uint64_t bits) {
  const TypeFacts& facts = facts_of(type);
  // Small enough for 64 to add up.
  const double reach = std::array{8.0, 8.0, 1.0, 127.0, 500.0, 1e6}[static_cast<int>(type)];
  return facts.is_integer() ? whole_between(bits, -reach, reach) : (2 * fraction_of(bits) - 1) * reach;
}

/// The terms of one sum are of one kind and sign. So it neither overflows nor cancels, whatever its order.
double extreme_input(Type type, std::uint64_t kind, std::uint64_t bits, double terms) {
  const TypeFacts& facts = facts_of(type);
  const double sign = kind % 2 == 0 ? 1 : -1;
  if (facts.is_integer()) {
    const double limit = std::trunc((sign > 0 ? facts.largest : -facts.largest - 1) / terms);
    return kind / 2 % 4 == 0 ? whole_between(bits, -1, 1)
                             : limit - sign * static_cast<double>(limit != 0 && bits % 2 == 0);
  }
  const double scale = bits % 2 == 0 ? 1 : 0.5 + fraction_of(bits) / 2;
  const double least = std::ldexp(facts.least_normal, -facts.fraction_bits);
  const double largest = terms > 1 ? facts.largest / 2 / terms : facts.largest;
  return sign * scale * std::array{largest, largest, 1.0, facts.least_normal, 3 * least, 0.0}[kind / 2 % 6];
}

/// Floats are multiples of 1/64, so that sums in float are exact in any order.
double random_factor(Type type, std::uint64_t bits) {
  return type == Type::I8 ? whole_between(bits, INT8_MIN, INT8_MAX) : whole_between(bits, -64, 64) / 64;
}

}  // namespace

double input_of(const Recipe& recipe, int rank, std::int64_t index) {
  if (recipe.pattern <= Pattern::Ones) return recipe.pattern == Pattern::Ones ? 1 : 0;
  const std::uint64_t bits = key_of(recipe.seed, kInput, rank, index);
  const Type type = recipe.input_type();
  if (recipe.pattern == Pattern::Random) return rounded(type, random_input(type, bits));
  if (recipe.operation == Operation::MoeCombine)
    return rounded(type, extreme_input(type, key_of(recipe.seed, kKind, index % recipe.hidden), bits, 2));
  const bool adds = recipe.takes_reduction() && recipe.reduction == Reduction::Sum;
  return rounded(
      type, extreme_input(type, key_of(recipe.seed, kKind, adds ? 0 : rank, index), bits, adds ? recipe.ranks : 1));
}

double a_of(const Recipe& recipe, int rank, std::int64_t row, std::int64_t term) {
  if (recipe.pattern <= Pattern::Ones) return input_of(recipe, rank, 0);
  const std::uint64_t bits = key_of(recipe.seed, kA, rank, row * recipe.k + term);
  if (recipe.pattern == Pattern::Random) return random_factor(recipe.type, bits);
  const auto terms = static_cast<double>(recipe.type == Type::I8 ? 1 : recipe.k * recipe.ranks);
  return rounded(recipe.type, extreme_input(recipe.type, key_of(recipe.seed, kKind, row), bits, terms));
}

double b_of(const Recipe& recipe, int rank, std::int64_t term, std::int64_t col) {
  if (recipe.pattern <= Pattern::Ones) return input_of(recipe, rank, 0);
  const std::uint64_t bits = key_of(recipe.seed, kB, rank, term * recipe.n + col);
  if (recipe.pattern == Pattern::Random) return random_factor(recipe.type, bits);
  if (recipe.type == Type::I8) return bits % 2 == 0 ? INT8_MIN : INT8_MAX;
  return whole_between(bits, 32, 64) / (col % 2 == 0 ? 64 : -64);
}

double stored_b(const Recipe& recipe, int rank, const Shape& stored, std::int64_t index) {
  if (recipe.layout_b == Layout::Row) return b_of(recipe, rank, index / recipe.n, index % recipe.n);
  if (recipe.layout_b == Layout::Column) return b_of(recipe, rank, index % recipe.k, index / recipe.k);
  const std::int64_t term = index / stored[2] % stored[1];
  const std::int64_t col = index / stored[2] / stored[1] * stored[2] + index % stored[2];
  return term < recipe.k && col < recipe.n ? b_of(recipe, rank, term, col) : 0;
}

}  // namespace tilepod::testkit
