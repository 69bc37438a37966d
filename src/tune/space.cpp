#include "tune/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tilepod::tune {
namespace {

using ops::TileShape;

constexpr int kMostSwizzleOffset = 8;

/// The offered extents that are multiples of `unit`, up to the first that covers `whole`.
std::vector<int> extents_for(std::int64_t whole, int unit, const std::vector<int>& offered) {
  std::vector<int> extents;
  for (const int extent : offered) {
    if (extent % unit != 0) continue;
    extents.push_back(extent);
    if (extent >= whole) break;
  }
  return extents;
}

std::vector<TileShape> l1_tiles(const Problem& problem, const Pins& pins) {
  if (pins.l1) return {*pins.l1};
  std::vector<int> sides(ops::internal::kPitches);
  for (int number = 0; number < ops::internal::kPitches; ++number) sides[number] = ops::internal::pitch_number(number);
  std::vector<int> depths =
      extents_for(problem.k, problem.tile_unit(), {16, 32, 64, 128, 192, 256, 384, 512, 768, 1024});
  if (pins.l0 && depths.back() < pins.l0->k) depths.push_back(pins.l0->k);
  std::vector<TileShape> tiles;
  for (const int m : pins.l0 ? std::vector{pins.l0->m} : extents_for(problem.m, problem.tile_unit(), sides)) {
    for (const int n : pins.l0 ? std::vector{pins.l0->n} : extents_for(problem.n, problem.tile_unit(), sides)) {
      for (const int k : depths) {
        if (!pins.l0 || k >= pins.l0->k) tiles.push_back({m, n, k});
      }
    }
  }
  return tiles;
}

/// The deepest that fits, the deepest that also divides the L1 tile, and the quarter of it that CATLASS advises.
std::set<int> l0_depths(const Problem& problem, const TileShape& l1) {
  const int unit = problem.tile_unit();
  const ops::CubeChip cube = problem.cube();
  const std::int64_t room =
      std::min(cube.l0a_bytes / std::max(l1.m, 1), cube.l0b_bytes / std::max(l1.n, 1)) / 2 / problem.in_bytes();
  const int deepest = std::max(static_cast<int>(std::min<std::int64_t>(room, l1.k)) / unit, 1) * unit;
  int dividing = deepest;
  while (dividing > unit && l1.k % dividing != 0) dividing -= unit;
  return {deepest, dividing, std::clamp(l1.k / 4 / unit * unit, unit, deepest)};
}

std::vector<GemmFamily> families(const Problem& problem, const Pins& pins) {
  const std::int64_t with_padding = problem.matrix_bytes() + problem.padded_bytes();
  const bool padding_fits = static_cast<std::uint64_t>(with_padding) <= problem.chip->memory_bytes;
  if (pins.family == GemmFamily::Padding && !padding_fits) {
    throw ops::Error(fmt::format("with their padded copies the matrices of {} take {} bytes, but the {} has {}",
                                 problem.shape_text(), with_padding, problem.chip->name, problem.chip->memory_bytes));
  }
  if (pins.family) return {*pins.family};
  std::vector<GemmFamily> families{GemmFamily::Basic};
  if (problem.is_off_512_bytes() && padding_fits) families.push_back(GemmFamily::Padding);
  if (pins.policy != GemmPolicy::Preload) families.push_back(GemmFamily::SplitK);
  return families;
}

}  // namespace

std::vector<ops::GemmSchedule> tilings(const Problem& problem, const Pins& pins) {
  const ops::CubeChip cube = problem.cube();
  const bool is_pinned = pins.l1 || pins.l0;
  std::vector<ops::GemmSchedule> found;
  std::optional<ops::Error> first_refusal;
  const std::vector<GemmFamily> wanted = families(problem, pins);
  for (const TileShape& l1 : l1_tiles(problem, pins)) {
    // Most tiles are far too large, and a refusal costs more than this.
    if (!is_pinned && (std::int64_t{4} * l1.m * l1.n > cube.l0c_bytes ||
                       std::int64_t{2} * problem.in_bytes() * l1.k * (l1.m + l1.n) > cube.l1_bytes))
      continue;
    for (const int depth : pins.l0 ? std::set{pins.l0->k} : l0_depths(problem, l1)) {
      for (const GemmFamily family : wanted) {
        try {
          const GemmPolicy plainest =
              problem.is_in_catlass({family, GemmPolicy::PingPong}) ? GemmPolicy::PingPong : GemmPolicy::Preload;
          const ops::GemmSchedule schedule =
              problem.schedule({family, pins.policy.value_or(plainest), l1,
                                pins.l0.value_or(TileShape{l1.m, l1.n, depth}), pins.swizzle.value_or(ops::Swizzle{})});
          if (pins.family || family != GemmFamily::SplitK || schedule.config.split_k > 1) found.push_back(schedule);
        } catch (const ops::Error& error) {
          if (!first_refusal) first_refusal = error;
        }
      }
    }
  }
  if (found.empty()) throw first_refusal.value_or(ops::Error("no tile fits the buffers of this chip"));
  return found;
}

std::vector<ops::GemmSchedule> orders(const ops::GemmSchedule& tiling, const Pins& pins) {
  std::vector<ops::Swizzle> swizzles{tiling.config.swizzle};
  for (int direction = 0; direction < 2 && !pins.swizzle && tiling.blocks() > 1; ++direction) {
    // Bands thicker than the matrix are all alike.
    const std::int64_t lanes = direction == 0 ? tiling.blocks_down() : tiling.blocks_across();
    for (int offset = 1; offset <= std::min<std::int64_t>(lanes, kMostSwizzleOffset); ++offset) {
      if (offset != swizzles[0].offset || direction != swizzles[0].direction) swizzles.push_back({offset, direction});
    }
  }
  // CATLASS has a kernel with preload only for these two families.
  const bool may_preload =
      !pins.policy && tiling.config.family <= GemmFamily::Padding && tiling.config.policy != GemmPolicy::Preload;
  std::vector<ops::GemmSchedule> all;
  for (const ops::Swizzle& swizzle : swizzles) {
    all.push_back(tiling);
    all.back().config.swizzle = swizzle;
    if (!may_preload) continue;
    all.push_back(all.back());
    all.back().config.policy = GemmPolicy::Preload;
  }
  return all;
}

}  // namespace tilepod::tune
