// The counts and the routes of golden data whose ranks and groups differ in size. Each is a function of the recipe.
#pragma once

#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Of an AllToAllV: from none to twice the recipe's count.
std::int64_t count_sent(const Recipe& recipe, int sender, int receiver);

/// Of a grouped GEMM. They add up to M, and some groups are empty.
std::vector<Rows> rows_of_groups(const Recipe& recipe, int rank);

/// A rank's tokens x topk choices. A token's experts differ, and the lower ones are drawn far more often.
std::vector<int> experts_chosen(const Recipe& recipe, int rank);
double weight_of(const Recipe& recipe, int rank, std::int64_t choice);

struct Choice {
  int sender;
  std::int64_t number;  // among its choices
};

/// For each expert, the choices that name it, by sender and then by number.
std::vector<std::vector<Choice>> choices_by_expert(const Recipe& recipe);
/// That the experts of a rank get.
std::int64_t rows_received(const Recipe& recipe, int rank);

}  // namespace tilepod::testkit
