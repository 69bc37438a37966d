#include "testkit/uneven.hpp"

#include <algorithm>
#include <bit>

#include "events/mix.hpp"

namespace tilepod::testkit {
namespace {

/// Apart from those of the inputs.
enum Draw : std::uint8_t { kCount = 16, kCut, kExpert, kWeight };

}  // namespace

std::int64_t count_sent(const Recipe& recipe, int sender, int receiver) {
  const std::uint64_t bits = events::key_of(recipe.seed, kCount, sender, receiver);
  return bits % 8 == 0 ? 0 : 1 + static_cast<std::int64_t>(bits / 8 % (2 * recipe.count));
}

std::vector<Rows> rows_of_groups(const Recipe& recipe, int rank) {
  std::vector<std::int64_t> cuts(recipe.groups + 1);
  for (std::int64_t group = 1; group < recipe.groups; ++group) {
    const std::uint64_t bits = events::key_of(recipe.seed, kCut, rank, group);
    cuts[group] = group % 4 == 2 ? cuts[group - 1] : static_cast<std::int64_t>(bits % (recipe.m + 1));
  }
  cuts.back() = recipe.m;
  std::ranges::sort(cuts);
  std::vector<Rows> groups(recipe.groups);
  for (std::int64_t group = 0; group < recipe.groups; ++group)
    groups[group] = {cuts[group], cuts[group + 1] - cuts[group]};
  return groups;
}

std::vector<int> experts_chosen(const Recipe& recipe, int rank) {
  std::vector<int> chosen(recipe.tokens * recipe.topk);
  const std::int64_t each = recipe.experts / recipe.ranks;
  for (std::int64_t number = 0; number < std::ssize(chosen); ++number) {
    const std::uint64_t bits = events::key_of(recipe.seed, kExpert, rank, number);
    // The skew lies within each rank, so that the ranks need about the same room.
    auto expert = static_cast<int>(bits % recipe.ranks * each + (bits >> 16) % (1 + (bits >> 40) % each));
    const auto here = chosen.begin() + number;
    while (std::find(here - number % recipe.topk, here, expert) != here)
      expert = static_cast<int>((expert + 1) % recipe.experts);
    *here = expert;
  }
  return chosen;
}

double weight_of(const Recipe& recipe, int rank, std::int64_t choice) {
  constexpr double kSteps = 64;
  const auto step = static_cast<double>(events::key_of(recipe.seed, kWeight, rank, choice) % 64 + 1);
  // They add up to 1 at most, so that no sum overflows.
  return step / kSteps / static_cast<double>(std::bit_ceil<std::uint64_t>(recipe.topk));
}

std::vector<std::vector<Choice>> choices_by_expert(const Recipe& recipe) {
  std::vector<std::vector<Choice>> choices(recipe.experts);
  for (int sender = 0; sender < recipe.ranks; ++sender) {
    const std::vector<int> experts = experts_chosen(recipe, sender);
    for (std::int64_t number = 0; number < std::ssize(experts); ++number)
      choices[experts[number]].push_back({sender, number});
  }
  return choices;
}

std::int64_t rows_received(const Recipe& recipe, int rank) {
  std::int64_t rows = 0;
  for (int sender = 0; sender < recipe.ranks; ++sender) {
    rows += std::ranges::count_if(experts_chosen(recipe, sender),
                                  [&](int expert) { return expert / (recipe.experts / recipe.ranks) == rank; });
  }
  return rows;
}

}  // namespace tilepod::testkit
