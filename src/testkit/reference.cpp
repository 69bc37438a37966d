#include "testkit/reference.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "testkit/inputs.hpp"

namespace tilepod::testkit {
namespace {

constexpr std::int64_t kTermsAtOnce = 4;
constexpr std::int64_t kSliceTerms = 16 * kTermsAtOnce;

/// `b` holds the rows of B from `first_term`, and zeros beyond K.
void add_slice(const Recipe& recipe, int rank, std::int64_t row, std::int64_t first_term, const double* b,
               double* __restrict sums) {
  const std::int64_t n = recipe.n;
  for (std::int64_t term = first_term; term < std::min(first_term + kSliceTerms, recipe.k);
       term += kTermsAtOnce, b += kTermsAtOnce * n) {
    double a[kTermsAtOnce];
    for (int step = 0; step < kTermsAtOnce; ++step)
      a[step] = a_of(recipe, recipe.combines() ? rank : 0, row, term + step);
    for (std::int64_t col = 0; col < n; ++col)
      sums[col] += (a[0] * b[col] + a[1] * b[n + col]) + (a[2] * b[2 * n + col] + a[3] * b[3 * n + col]);
  }
}

}  // namespace

Origin origin_of(const Recipe& recipe, int rank, std::int64_t index) {
  const auto sender = static_cast<int>(index / recipe.count);
  const bool takes_own_part = recipe.operation == Operation::ReduceScatter || recipe.operation == Operation::AllToAll;
  return {recipe.operation == Operation::Broadcast ? recipe.root : sender,
          index % recipe.count + (takes_own_part ? rank * recipe.count : 0)};
}

double combined(Reduction reduction, double so_far, double term) {
  return reduction == Reduction::Sum   ? so_far + term
         : reduction == Reduction::Max ? std::max(so_far, term)
                                       : std::min(so_far, term);
}

double collective_result(const Recipe& recipe, int rank, std::int64_t index) {
  const Origin origin = origin_of(recipe, rank, index);
  double result = input_of(recipe, origin.rank, origin.index);
  for (int peer = 1; recipe.combines() && peer < recipe.ranks; ++peer)
    result = combined(recipe.reduction, result, input_of(recipe, peer, origin.index));
  return result;
}

void add_product(const Recipe& recipe, int rank, std::vector<double>& product, const Progress& progress) {
  const std::int64_t threads =
      std::clamp<std::int64_t>(recipe.m * recipe.n >> 16, 1, std::max(std::thread::hardware_concurrency(), 1U));
  std::vector<double> b;
  for (std::int64_t first = 0; first < recipe.k; first += kSliceTerms) {
    progress(fmt::format("the product of rank {} of {}: {}%", rank, recipe.ranks, 100 * first / recipe.k));
    const std::int64_t terms = std::min(kSliceTerms, recipe.k - first);
    b.assign((terms + kTermsAtOnce - 1) / kTermsAtOnce * kTermsAtOnce * recipe.n, 0);
    for (std::int64_t at = 0; at < terms * recipe.n; ++at)
      b[at] = b_of(recipe, rank, first + at / recipe.n, at % recipe.n);
    const auto work = [&](std::int64_t thread) {
      for (std::int64_t row = recipe.m * thread / threads; row < recipe.m * (thread + 1) / threads; ++row)
        add_slice(recipe, rank, row, first, b.data(), &product[row * recipe.n]);
    };
    std::vector<std::future<void>> helpers;  // each waits as it goes
    for (std::int64_t thread = 1; thread < threads; ++thread)
      helpers.push_back(std::async(std::launch::async, work, thread));
    work(0);
  }
}

}  // namespace tilepod::testkit
