// The inputs of golden data. Each element is a function of the recipe and its place, so none is ever stored in memory.
#pragma once

#include "testkit/recipe.hpp"

namespace tilepod::testkit {

// All are exact in the recipe's type.
double input_of(const Recipe& recipe, int rank, std::int64_t index);
double a_of(const Recipe& recipe, int rank, std::int64_t row, std::int64_t term);
double b_of(const Recipe& recipe, int rank, std::int64_t term, std::int64_t col);
/// In the order of its layout. `stored` is the recipe's `b_shape()`.
double stored_b(const Recipe& recipe, int rank, const Shape& stored, std::int64_t index);

}  // namespace tilepod::testkit
