#include "testkit/shares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "testkit/reference.hpp"

namespace tilepod::testkit {
namespace {

class ShareReader {
 public:
  ShareReader(const Recipe& recipe, const std::filesystem::path& folder, int rank)
      : recipe_(recipe), input_(folder / recipe.file_name(rank, "input")) {
    input_.settle_type(recipe.type);
    if (recipe.is_fused()) b_.emplace(folder / recipe.file_name(rank, "input_b")).settle_type(recipe.type);
  }

  /// In an element of the result of `receiver`.
  double share(int receiver, std::int64_t index) {
    if (double value = 0; !b_) {
      input_.read(origin_of(recipe_, receiver, index).index, {&value, 1});
      return value;
    }
    const std::int64_t row =
        index / recipe_.n + (recipe_.operation == Operation::GemmReduceScatter ? recipe_.rows_of(receiver).first : 0);
    const std::int64_t col = index % recipe_.n;
    const Shape stored = recipe_.b_shape();
    std::vector<double> a(recipe_.k);
    std::vector<double> b(recipe_.k);
    const auto read_line = [](ArrayFile& file, std::int64_t first, std::int64_t step, std::vector<double>& line) {
      if (step == 1) return file.read(first, line);
      for (std::int64_t term = 0; term < std::ssize(line); ++term) file.read(first + term * step, {&line[term], 1});
    };
    recipe_.layout_a == Layout::Row ? read_line(input_, row * recipe_.k, 1, a) : read_line(input_, row, recipe_.m, a);
    if (recipe_.layout_b == Layout::Nz) {
      read_line(*b_, col / stored[2] * stored[1] * stored[2] + col % stored[2], stored[2], b);
    } else {
      recipe_.layout_b == Layout::Row ? read_line(*b_, col, recipe_.n, b) : read_line(*b_, col * recipe_.k, 1, b);
    }
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

 private:
  const Recipe& recipe_;
  ArrayFile input_;
  std::optional<ArrayFile> b_;
};

/// Whether taking the share of `suspect` so many `times` fits the wrong value far better than the expected one does.
bool explains(const Recipe& recipe, const Mismatch& wrong, const std::vector<double>& shares, int suspect, int times) {
  std::optional<double> result;
  for (int rank = 0; rank < recipe.ranks; ++rank) {
    for (int time = 0; time < (rank == suspect ? times : 1); ++time)
      result = result ? combined(recipe.reduction, *result, shares[rank]) : shares[rank];
  }
  const double miss = std::abs(wrong.actual - rounded(recipe.result_type(), result.value_or(0)));
  return std::isfinite(miss) && miss <= (facts_of(recipe.type).is_integer() ? 0 : wrong.error() / 3);
}

std::optional<Diagnosis> on_combined_shares(const Recipe& recipe, const std::filesystem::path& folder, int rank,
                                            const Mismatches& found) {
  const std::size_t count = std::min<std::size_t>(found.sample.size(), recipe.is_fused() ? 12 : SIZE_MAX);
  std::vector<std::vector<double>> shares(count);
  for (int peer = 0; peer < recipe.ranks; ++peer) {
    if (!exists(folder / recipe.file_name(peer, "input"))) return {};
    ShareReader reader(recipe, folder, peer);
    for (std::size_t at = 0; at < count; ++at) shares[at].push_back(reader.share(rank, found.sample[at].index));
  }
  for (const int times : {0, 2}) {
    std::vector<int> suspects;
    for (int suspect = 0; suspect < recipe.ranks; ++suspect) {
      std::size_t explained = 0;
      for (std::size_t at = 0; at < count; ++at)
        explained += explains(recipe, found.sample[at], shares[at], suspect, times) ? 1 : 0;
      // With a few mismatches, some rank would fit by chance.
      if (explained >= std::min<std::size_t>(4, found.rows * found.cols) && 5 * explained >= 4 * count)
        suspects.push_back(suspect);
    }
    if (suspects.empty()) continue;
    const std::string whose = suspects.size() == 1 ? fmt::format("the share of rank {}", suspects[0])
                                                   : fmt::format("one rank's share (the inputs do not tell {} apart)",
                                                                 fmt::join(suspects, ", "));
    if (times == 0) {
      return {{"missing-share",
               whose + " is missing; look at the loop over peers, and at the wait before the sum is read"}};
    }
    return {{"doubled-share", whose + " is added twice; look at the loop over peers, and at what the sum starts from"}};
  }
  return {};
}

/// Where each element comes from one rank.
std::optional<Diagnosis> on_gathered_shares(const Recipe& recipe, const Mismatches& found) {
  for (int peer = 0; peer < recipe.ranks && recipe.ranks > 1 && recipe.operation != Operation::Broadcast; ++peer) {
    const Rows part = recipe.is_fused()
                          ? Rows{recipe.rows_of(peer).first * recipe.n, recipe.rows_of(peer).count * recipe.n}
                          : Rows{peer * recipe.count, recipe.count};
    if (found.indexes.first < part.first || found.indexes.last >= part.first + part.count ||
        2 * found.count <= part.count)
      continue;
    return {{"missing-share",
             fmt::format("the share of rank {} is missing; look at the loop over peers, and at the offset of its part",
                         peer)}};
  }
  return {};
}

}  // namespace

std::optional<Diagnosis> diagnose_shares(const Recipe& recipe, const std::filesystem::path& folder, int rank,
                                         const Mismatches& found) {
  if (recipe.is_uneven()) return {};
  return recipe.combines() ? on_combined_shares(recipe, folder, rank, found) : on_gathered_shares(recipe, found);
}

}  // namespace tilepod::testkit
