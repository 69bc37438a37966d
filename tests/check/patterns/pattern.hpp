// Small kernels with one bug each, which `mended` takes away. A comment `// @NAME` marks the lines that the finding of
// pattern NAME has to name. All ranks live in one process, so that a run takes milliseconds.
#pragma once

#include <acl/acl.h>

#include <pto/pto-inst.hpp>

using namespace pto;
using namespace pto::comm;

constexpr int kMaxRanks = 4;
constexpr int kRowFloats = 64;
constexpr int kRows = 64;  // in each buffer
constexpr int kLineWords = 16;

/// What a kernel gets. Data and signals start as zeros; `fresh` was never written.
struct Env {
  bool mended;
  int rank;
  int ranks;
  int round;
  float* local;
  float* fresh;
  void* workspace;
  float* windows[kMaxRanks];
  int32_t* words[kMaxRanks];

  float* own(int row = 0) const { return on(rank, row); }
  float* on(int peer, int row = 0) const { return windows[peer] + row * kRowFloats; }
  int32_t* word(int peer, int line = 0) const { return words[peer] + line * kLineWords; }
  Signal signal(int peer, int line = 0) const { return {word(peer, line)}; }
};

template <int kCount, typename T = float>
using Rows = GlobalTensor<T, Shape<1, 1, 1, kCount, kRowFloats>, Stride<1, 1, 1, kRowFloats, 1>>;
using Row = Rows<1>;

template <typename T = float>
struct RowTileOf : Tile<TileType::Vec, T, 1, kRowFloats> {
  explicit RowTileOf(int offset) { TASSIGN(*this, offset); }
};
using RowTile = RowTileOf<>;

#define ORDER(from, to) (set_flag(from, to, EVENT_ID3), wait_flag(from, to, EVENT_ID3))
#define DRAIN() (pipe_barrier(PIPE_ALL), dsb(DSB_DDR))
#define CLEAN(address) dcci(address, SINGLE_CACHE_LINE)

inline void add_one(int32_t* word) {
  set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
  st_atomic<int32_t>(1, word);
}

/// A tile of zeros that every pipe may use.
inline RowTile loaded_tile(const Env& env, int offset = 0) {
  RowTile tile(offset);
  TLOAD(tile, Row(env.local));
  pipe_barrier(PIPE_ALL);
  return tile;
}

struct Rank {
  Env env;
  aclrtStream stream;
  aclrtStream second_stream;
};
using Host = void (*)(Rank* ranks, int count);

bool add_pattern(const char* name, int ranks, Host host);
void synchronize(Rank* ranks, int count);

/// The host's code for a pattern.
#define HOST_PATTERN(name, rank_count)                                           \
  static void host_of_##name(Rank* ranks, int count);                            \
  static const bool has_##name = add_pattern(#name, rank_count, host_of_##name); \
  static void host_of_##name([[maybe_unused]] Rank* ranks, [[maybe_unused]] int count)

/// A kernel that every rank launches `rounds` times, with nothing between the rounds.
#define KERNEL_PATTERN(name, kind, rank_count, blocks, rounds) \
  __global__ kind void name(Env env);                          \
  HOST_PATTERN(name, rank_count) {                             \
    for (int round = 1; round <= (rounds); ++round) {          \
      for (Rank* rank = ranks; rank < ranks + count; ++rank) { \
        rank->env.round = round;                               \
        name<<<blocks, nullptr, rank->stream>>>(rank->env);    \
      }                                                        \
    }                                                          \
  }                                                            \
  __global__ kind void name([[maybe_unused]] Env env)

#define PATTERN(name, rank_count, blocks) KERNEL_PATTERN(name, __vector__, rank_count, blocks, 1)
