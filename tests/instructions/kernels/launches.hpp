// What the tests can launch. Each function queues one kernel, on the default stream unless it takes one.
#pragma once

#include <cstdint>

#include "tilepod/isa/element.hpp"

using tilepod::ElementType;

struct View {
  void* data;
  std::int64_t shape[5];
  std::int64_t stride[5];
};

struct Extents {
  int rows;
  int cols;
};

/// The size of the Vec tiles, unless a kernel says otherwise. Their valid extents are DYNAMIC.
constexpr int kTileRows = 32;
constexpr int kTileCols = 64;
constexpr int kMaxRanks = 8;

// tiles.cpp

enum class Order { ND, DN, NZ };
enum class Pad { Null, Zero, Max, Min, MinusTwo };

/// Loads `src` into a tile that held `image`, then stores it to `dst` and leaves the tile's bytes in `image`.
struct RoundTrip {
  ElementType type;
  Order order;
  Extents valid;
  View dst;
  View src;
  void* image;
  bool atomic_add = false;
  Pad pad = Pad::Null;  // needs ND, and int8_t, uint16_t, half or float
  std::uint64_t offset = 0;
};
void launch_round_trip(const RoundTrip& trip);

/// Both take and leave whole tiles of int16_t. The window is written by TMOV, or by TEXTRACT if it has a corner.
void launch_vec_move(std::int16_t* dst, std::int16_t* src, Extents window, const Extents* corner);
/// Overlays two tiles and swaps element 8 of the second for -1, through GetValue and SetValue.
void launch_overlay(std::int32_t* tile, std::int32_t* old_value, int offset);
void launch_column_store(float* dst, float* src);

// cube.cpp

constexpr int kMaxM = 48;
constexpr int kMaxK = 96;
constexpr int kMaxN = 64;

struct Product {
  ElementType input;
  ElementType output;
  int m;
  int k;
  int n;
  View c;
  View a;
  View b;
  bool b_is_dn = false;
  bool c_is_nz = false;
  bool atomic_add = false;
  bool relu = false;
};
void launch_product(const Product& product);

/// c = relu(a * b) * b for 32x32 halves. The first product goes back to L1 as half.
void launch_chained_product(float* c, void* a, void* b);
/// c = (the second fractal of the 32x32 TileLeft that holds a) * b, with b and c 16x16.
void launch_second_fractal_product(float* c, void* a, void* b);
/// The same with the third fractal of a compact 256x256 tile, whose valid 32x32 elements end where L0A does.
void launch_compact_product(float* c, void* a, void* b);
/// Extracts 16x16 halves at `corner` of a 32x32 a, and multiplies them by b.
void launch_window_product(float* c, void* a, void* b, Extents corner);
/// Copies 16x16 floats through a Mat tile. Not for the 950.
void launch_mat_copy(float* dst, float* src);

enum class Buffer { L1, L0A, L0B, L0C, Bias, Scaling, Ub };
/// Writes 1024 bytes at `offset` of a buffer, from a cube core.
void launch_buffer_write(Buffer buffer, std::uint64_t offset, void* kilobyte);

// transfers.cpp

enum class Form { Put, PutAdd, PutChosenAtRunTime, PutAddChosenAtRunTime, Get, Gather, Scatter, Broadcast, Reduce };
enum class Reduction { Sum, Max, Min };

/// What a transfer leaves in its one or two tiles.
struct Leftovers {
  Extents valid[2];
  std::uint8_t bytes[2][kTileRows * kTileCols * sizeof(std::int64_t)];
};

struct Transfer {
  ElementType type;
  Form form;
  bool ping_pong;
  Extents chunk;
  View local;
  View remote[kMaxRanks];
  int ranks = 1;
  int root = 0;
  Reduction reduction = Reduction::Sum;
  int repeats = 1;
  Leftovers* leftovers = nullptr;
};
void launch_transfer(const Transfer& transfer, void* stream = nullptr, int blocks = 1);
/// TPUT of floats through a tile with fixed valid extents: 16x16, or 32x8 for NZ.
void launch_fixed_put(const View& dst, const View& src, Order order);

// synchronisation.cpp

enum class Compare { EQ, NE, GT, GE, LT, LE };

void launch_notify(std::int32_t* signal, std::int32_t value, bool add, int repeats, void* stream, int blocks = 1);
/// Leaves TTEST's answer in `passed`, or 1 once TWAIT has returned.
void launch_check(const View& signals, std::int32_t value, Compare compare, bool waits, std::int32_t* passed,
                  void* stream = nullptr);
/// TTEST for 1 on a 2x3 Signal2D.
void launch_grid_test(std::int32_t* grid, int row_stride, std::int32_t* passed);
/// Passes a counter round a ring `laps` times. Each mailbox has its signal at word 0 and its payload at word 16.
void launch_ring(std::int32_t* own, std::int32_t* next, bool is_first, int laps, void* stream);

struct FlagStep {
  enum { End, Set, Wait, Barrier, Load } kind;
  int source;
  int destination;
  int id;
};
struct FlagScript {
  FlagStep steps[8];
};
void launch_flags(const FlagScript& script, float* sixty_four);
/// Copies 64 floats, ordered by events alone. Without `records`, one event is awaited but never recorded.
void launch_event_copy(float* dst, float* src, bool records);
/// Block 1 publishes word 16 with dcci and dsb, then raises word 0. Block 0 polls, and copies the payload to word 32.
void launch_publication(std::int32_t* words, bool uncached);
void launch_scalar_adds(ElementType type, void* counter, int repeats, int blocks);
/// Each block draws a ticket with atomicAdd and marks it. For the 950.
void launch_tickets(std::uint32_t* counter, std::uint32_t* marks, int blocks);
/// Each block writes its index, the block count and its sub-block id and count, from word 16 * index on.
void launch_places(std::int32_t* words, int blocks);

// async.cpp

enum class Completion { WaitForLast, TestLast, None, AwaitEchoByWait, AwaitEchoByTest };

struct AsyncOutcome {
  bool is_built;
  bool is_valid;
  bool is_done;
  int tests;
  std::int32_t last_word_after_post;
  std::int32_t first_word_at_end;
  std::int32_t last_word_at_end;
  std::int32_t scratch[64];
};

/// `posts` copies of `words` int32_t each, one after the other in memory.
struct AsyncCopy {
  void* workspace;
  std::int32_t* dst;
  std::int32_t* src;
  std::int64_t words;
  bool is_put = true;
  int posts = 1;
  Completion completion = Completion::WaitForLast;
  std::int32_t* echo = nullptr;
  std::int64_t rows = 1;
  std::int64_t missing_in_dst = 0;

  std::uint32_t sync_id = 0;
  std::uint64_t block_bytes = 1 << 20;
  std::uint64_t offset = 0;
  std::uint32_t queues = 1;
  std::uint32_t group = UINT32_MAX;
  bool posts_if_unbuilt = false;

  bool is_urma = false;
  std::uint32_t peer = 0;
  bool names_peer_in_post = false;
  AsyncOutcome* outcome = nullptr;
};
/// Block b copies the b-th run of `posts * words` words.
void launch_async(const AsyncCopy& copy, void* stream = nullptr, int blocks = 1);
void launch_peer_base(std::uint64_t* base, void* workspace, std::uint32_t peer);
