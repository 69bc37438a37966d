// Each test is named for a rule of advice. It runs a kernel that deserves it or, with MENDED set, one that has taken
// it.
#pragma once

#include <cstdlib>
#include <tilepod/ops/parts.hpp>
#include <tilepod/testing.hpp>

using namespace tilepod::ops;
using namespace tilepod::testing;

inline bool is_mended() { return std::getenv("MENDED") != nullptr; }

constexpr int kTileFloats = 8192;
constexpr int kFloats = 32 * kTileFloats;

AICORE inline VecTile<float, 1, kTileFloats> tile_at(int place, int64_t count = kTileFloats) {
  VecTile<float, 1, kTileFloats> tile(1, count);
  pto::TASSIGN(tile, place * kTileFloats * sizeof(float));
  return tile;
}
