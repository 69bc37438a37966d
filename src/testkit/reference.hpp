// What each operator should give, in double and in plain loops.
#pragma once

#include "testkit/mismatches.hpp"
#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Where an element of a collective's result comes from.
struct Origin {
  int rank;  // of no meaning where all ranks combine
  std::int64_t index;
};

Origin origin_of(const Recipe& recipe, int rank, std::int64_t index);
double combined(Reduction reduction, double so_far, double term);

double collective_result(const Recipe& recipe, int rank, std::int64_t index);
/// Adds A times the B of `rank` to `product`, which is M x N.
void add_product(const Recipe& recipe, int rank, std::vector<double>& product, const Progress& progress);

}  // namespace tilepod::testkit
