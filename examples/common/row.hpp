// What the first steps share: a row of floats, and the check of a result.
#pragma once

#include <algorithm>
#include <pto/pto-inst.hpp>
#include <tilepod/ops/mpi_world.hpp>

namespace ops = tilepod::ops;

constexpr int kRowFloats = 256;
using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, kRowFloats>, pto::Stride<1, 1, 1, kRowFloats, 1>>;
using RowTile = pto::Tile<pto::TileType::Vec, float, 1, kRowFloats>;

inline int next_rank(const ops::Team& team) { return (team.rank() + 1) % team.size(); }
inline int previous_rank(const ops::Team& team) { return (team.rank() + team.size() - 1) % team.size(); }

/// Waits for this rank's stream, and returns the program's status.
inline int verify(const ops::Team& team, const float* result, int64_t count, int expected) {
  team.synchronize();
  const std::vector<float> values = ops::download(result, count);
  const bool is_right = std::count(values.begin(), values.end(), static_cast<float>(expected)) == count;
  std::printf("rank %d %s: expected %d\n", team.rank(), is_right ? "verified" : "FAILED", expected);
  return is_right ? 0 : 1;
}
