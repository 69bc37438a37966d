// TPUT, TGET and the collectives.
#include <algorithm>
#include <cstddef>

#include "support.hpp"

namespace {

/// Either one chunk that the tile fits exactly, or a shape with whole chunks and ragged tails.
Transfer random_transfer(Random& random, ElementType type, Form form) {
  Transfer t{type, form, false, {random.between(1, 12), random.between(1, 40)}, {}, {}};
  t.ping_pong = form != Form::PutChosenAtRunTime && form != Form::PutAddChosenAtRunTime && random.flip();
  Dimensions n = {random.between(1, 2), random.between(1, 2), random.between(1, 3), random.between(1, 20),
                  t.chunk.cols + random.between(0, 50)};
  if (random.between(0, 4) == 0) {
    n[3] = random.between(1, 2);
    n[4] = t.chunk.cols;
    t.chunk.rows = n[0] * n[1] * n[2] * n[3];
  }
  if (form == Form::Gather || form == Form::Scatter) n[0] = n[1] = n[2] = 1;
  t.local = random.view(n);
  t.remote[0] = random.view(n);
  return t;
}

bool adds(Form form) { return form == Form::PutAdd || form == Form::PutAddChosenAtRunTime; }

void check_point_to_point(Random& random, const Ranks& ranks, ElementType type, Form form) {
  Transfer t = random_transfer(random, type, form);
  const auto fill = [&](const View& view) {
    return adds(form) ? random.integers(type, span_of(view), -300, 300) : random.bits(type, span_of(view));
  };
  Elements local = fill(t.local);
  Elements remote = fill(t.remote[0]);
  const DeviceMemory device_local(local);
  upload(ranks.window(1, 1), remote);
  t.local.data = device_local.data();
  t.remote[0].data = ranks.window(1, 0);
  launch_transfer(t);

  for_each_element(t.local, t.remote[0], [&](std::int64_t here, std::int64_t there) {
    if (form == Form::Get) return local.copy(here, remote, there);
    adds(form) ? remote.set(there, remote.get(there) + local.get(here)) : remote.copy(there, local, here);
  });
  EXPECT_TRUE(holds(device_local.data(), local));
  EXPECT_TRUE(holds(ranks.window(1, 1), remote));
}

TEST(PutAndGet, CopyStridedTensorsOfEveryType) {
  const Ranks ranks(2);
  Random random;
  for (const ElementType type : kAllTypes) {
    for (int round = 0; round < 15; ++round) {
      SCOPED_TRACE(round);
      check_point_to_point(random, ranks, type, std::array{Form::Put, Form::Get, Form::PutChosenAtRunTime}[round % 3]);
    }
  }
}

TEST(PutAndGet, AtomicPutsAdd) {
  const Ranks ranks(2);
  Random random;
  for (const ElementType type : kAtomicTypes) {
    for (int round = 0; round < 9; ++round) {
      SCOPED_TRACE(round);
      check_point_to_point(random, ranks, type, round % 3 == 0 ? Form::PutAddChosenAtRunTime : Form::PutAdd);
    }
  }
}

TEST(PutAndGet, NoAtomicAddIsLostBetweenBlocksAndRanks) {
  constexpr int kRanks = 4;
  constexpr int kBlocks = 4;
  constexpr int kRepeats = 15;  // 240 in all, which bfloat16 still counts exactly
  constexpr int kRows = 128;
  constexpr int kCols = 1000;
  const Ranks ranks(kRanks);
  for (const ElementType type : kAtomicTypes) {
    Elements ones(type, kRows * kCols), total = ones;
    upload(ranks.window(0, 0), total);
    for (int index = 0; index < ones.count(); ++index) ones.set(index, 1);
    for (int index = 0; index < ones.count(); ++index) total.set(index, kRanks * kBlocks * kRepeats);
    constexpr std::size_t kHalf = Ranks::kWindowBytes / 2;
    for (int rank = 0; rank < kRanks; ++rank) upload(ranks.window(rank, rank) + kHalf, ones);
    for (int rank = 0; rank < kRanks; ++rank) {
      Transfer t{type,
                 Form::PutAdd,
                 rank % 2 == 0,
                 {kTileRows, kTileCols},
                 matrix_view(ranks.window(rank, rank) + kHalf, kRows, kCols, kCols),
                 {matrix_view(ranks.window(0, rank), kRows, kCols, kCols)}};
      t.repeats = kRepeats;
      ranks.on(rank, [&](aclrtStream stream) { launch_transfer(t, stream, kBlocks); });
    }
    ranks.finish();
    EXPECT_TRUE(holds(ranks.window(0, 0), total));
  }
}

/// Rows that interleave in one allocation cannot be copied directly, so they pass through the tile or its halves.
TEST(PutAndGet, InterleavedRowsPassThroughTheTile) {
  Random random;
  for (int round = 0; round < 16; ++round) {
    const int rows = random.between(1, 6 * kTileRows);
    const int cols = random.between(kTileCols, 3 * kTileCols);
    Elements both = random.bits(ElementType::I32, 2 * rows * cols);
    const DeviceMemory memory(both);
    const View even = matrix_view(memory.data(), rows, cols, 2 * cols);
    const View odd = at(memory.data<std::int32_t>() + cols, even);
    const bool puts = random.flip();
    launch_transfer({ElementType::I32,
                     puts ? Form::Put : Form::Get,
                     round % 4 == 0,
                     {kTileRows, kTileCols},
                     puts ? even : odd,
                     {puts ? odd : even}});
    for_each_element(even, odd, [&](std::int64_t from, std::int64_t to) { both.copy(cols + to, both, from); });
    EXPECT_TRUE(holds(memory.data(), both)) << round;
  }
}

TEST(PutAndGet, TilesKeepTheirLastChunks) {
  Random random;
  for (int round = 0; round < 20; ++round) {
    const Extents chunk = {random.between(2, 8), random.between(2, 16)};
    const int rows = chunk.rows + random.between(1, 20);
    const int cols = random.between(1, 40);
    const Elements src = random.bits(ElementType::I32, rows * cols);
    const DeviceMemory from(src), to(src.bytes.size()), leftovers(sizeof(Leftovers));
    Transfer t{ElementType::I32,
               Form::Put,
               random.flip(),
               chunk,
               matrix_view(from.data(), rows, cols, cols),
               {matrix_view(to.data(), rows, cols, cols)}};
    t.leftovers = leftovers.data<Leftovers>();
    launch_transfer(t);

    std::vector<Elements> tiles(2, Elements(ElementType::I32, kTileRows * kTileCols));
    Words valid = {chunk.rows, chunk.cols, chunk.rows, chunk.cols};
    for (int row = 0, lane = 0; row < rows; row += chunk.rows) {
      for (int col = 0; col < cols; col += chunk.cols, lane = t.ping_pong ? 1 - lane : 0) {
        valid[2 * lane] = std::min(chunk.rows, rows - row);
        valid[2 * lane + 1] = std::min(chunk.cols, cols - col);
        for_each_element(
            matrix_view(nullptr, valid[2 * lane], valid[2 * lane + 1], kTileCols), t.local,
            [&](std::int64_t place, std::int64_t in_src) { tiles[lane].copy(place, src, row * cols + col + in_src); });
        fill_tails(tiles[lane], valid[2 * lane], valid[2 * lane + 1], kTileCols);
      }
    }
    EXPECT_EQ(words_at(t.leftovers->valid, 4), valid) << round;
    for (int lane = 0; lane < 2; ++lane) EXPECT_TRUE(holds(t.leftovers->bytes[lane], tiles[lane])) << round;
  }
}

TEST(PutAndGet, DnAndNzTensorsAreCopiedToo) {
  Random random;
  const View two_fractals_down = {nullptr, {1, 1, 2, 16, 8}, {256, 256, 128, 8, 1}};
  const View four_columns_of_fractals = {nullptr, {1, 4, 1, 32, 8}, {1024, 256, 256, 8, 1}};
  const std::pair<Order, View> kCases[] = {{Order::DN, random.view({1, 1, 1, 16, 16}, 3)},
                                           {Order::DN, random.view({2, 1, 2, 48, 32}, 3)},
                                           {Order::NZ, two_fractals_down},
                                           {Order::NZ, four_columns_of_fractals}};
  for (const auto& [order, view] : kCases) {
    const Elements src = random.bits(ElementType::F32, span_of(view));
    Elements dst = random.bits(ElementType::F32, span_of(view));
    const DeviceMemory from(src), to(dst);
    launch_fixed_put(at(to.data(), view), at(from.data(), view), order);
    for_each_element(view, view, [&](std::int64_t place, std::int64_t /*same*/) { dst.copy(place, src, place); });
    EXPECT_TRUE(holds(to.data(), dst));
  }
}

TEST(PutAndGet, ATileWiderThanItsOnlyChunkGetsAWarning) {
  const Elements src = Random().bits(ElementType::F32, 16);
  const DeviceMemory from(src), to(64);
  const auto put = [&](int cols) {
    return warnings_of([&] {
      launch_fixed_put(matrix_view(to.data(), 1, cols, 16), matrix_view(from.data(), 1, cols, 16), Order::ND);
    });
  };
  EXPECT_NE(put(10).find("rows have 10 elements"), std::string::npos);
  EXPECT_TRUE(holds(to.data(), src));
  EXPECT_EQ(put(16), "");
}

TEST(Transfers, AnEmptyTensorTouchesNothing) {
  const View empty = matrix_view(nullptr, 0, 8, 8);
  for (const Form form : {Form::Put, Form::Get, Form::Gather, Form::Scatter, Form::Broadcast, Form::Reduce}) {
    EXPECT_EQ(warnings_of([&] {
                launch_transfer({ElementType::F32, form, false, {4, 8}, empty, {empty, empty}, 2});
              }),
              "");
  }
}

void reduce_plainly(Elements& local, const Transfer& t, const std::vector<Elements>& remote) {
  for_each_element(t.remote[0], t.local, [&](std::int64_t there, std::int64_t here) {
    local.copy(here, remote[t.root], there);
    for (int rank = 0; rank < t.ranks; ++rank) {
      const double so_far = local.get(here);
      const double next = remote[rank].get(there);
      const std::array results = {so_far + next, std::max(so_far, next), std::min(so_far, next)};
      if (rank != t.root) local.set(here, results[static_cast<int>(t.reduction)]);
    }
  });
}

void check_collective(Random& random, const Ranks& ranks, ElementType type, Form form) {
  Transfer t = random_transfer(random, type, form);
  t.ranks = random.between(form == Form::Broadcast ? 2 : 1, kMaxRanks);
  t.root = random.between(0, t.ranks - 1);
  t.reduction = static_cast<Reduction>(random.between(0, 2));
  const View member = t.remote[0];
  const std::int64_t share = form == Form::Gather || form == Form::Scatter ? member.shape[3] * t.local.stride[3] : 0;
  if (share != 0) t.local.shape[3] *= t.ranks;
  // Sums of these round in half and bfloat16, so the order of the ranks shows.
  const auto fill = [&](const View& view) { return random.integers(type, span_of(view), -3000, 3000); };
  Elements local = fill(t.local);
  std::vector<Elements> remote;
  for (int rank = 0; rank < t.ranks; ++rank) {
    upload(ranks.window(rank, rank), remote.emplace_back(fill(member)));
    t.remote[rank] = at(ranks.window(rank, t.root), member);
  }
  t.local.data = ranks.window(t.root, t.root) + Ranks::kWindowBytes / 2;
  upload(t.local.data, local);
  ranks.on(t.root, [&](aclrtStream stream) { launch_transfer(t, stream); });
  ranks.finish();

  if (form == Form::Reduce) reduce_plainly(local, t, remote);
  for (int rank = 0; rank < t.ranks && form != Form::Reduce; ++rank) {
    for_each_element(member, t.local, [&](std::int64_t there, std::int64_t here) {
      here += rank * share;
      form == Form::Gather ? local.copy(here, remote[rank], there) : remote[rank].copy(there, local, here);
    });
  }
  EXPECT_TRUE(holds(t.local.data, local));
  for (int rank = 0; rank < t.ranks; ++rank) EXPECT_TRUE(holds(ranks.window(rank, rank), remote[rank])) << rank;
}

TEST(Collectives, GatherScatterAndBroadcastMatchPlainCopies) {
  const Ranks ranks(kMaxRanks);
  Random random;
  for (const ElementType type : kAllTypes) {
    for (int round = 0; round < 9; ++round) {
      SCOPED_TRACE(round);
      check_collective(random, ranks, type, std::array{Form::Gather, Form::Scatter, Form::Broadcast}[round % 3]);
    }
  }
}

TEST(Collectives, ReduceTakesTheRootFirstAndRoundsEachStep) {
  using enum ElementType;
  std::vector types = {I16, I32, F16, F32};
  if (is_950()) types.insert(types.end(), {I8, U8, U16, U32, BF16});
  const Ranks ranks(kMaxRanks);
  Random random;
  for (const ElementType type : types) {
    for (int round = 0; round < 10; ++round) {
      SCOPED_TRACE(round);
      check_collective(random, ranks, type, Form::Reduce);
    }
  }
}

TEST(Collectives, ARootMayBroadcastItsOwnEntry) {
  const Elements src = Random().bits(ElementType::F32, 600);
  const DeviceMemory own(src), other(2400);
  const View view = matrix_view(own.data(), 20, 30, 30);
  launch_transfer({ElementType::F32, Form::Broadcast, false, {8, 8}, view, {view, at(other.data(), view)}, 2});
  EXPECT_TRUE(holds(own.data(), src));
  EXPECT_TRUE(holds(other.data(), src));
}

TEST(TransferDeathTest, ATransferMustEndWithinThePeersWindow) {
  const Ranks ranks(2);
  const auto transfer = [&](Form form, int overhang) {
    const View last = matrix_view(ranks.window(1, 0) + Ranks::kWindowBytes - 1024 + overhang, 16, 16, 16);
    launch_transfer({ElementType::F32, form, false, {4, 16}, at(ranks.window(0, 0), last), {last, last}, 2});
  };
  const std::pair<Form, const char*> kForms[] = {{Form::Put, "TPUT"},
                                                 {Form::Get, "TGET"},
                                                 {Form::Gather, "TGATHER"},
                                                 {Form::Scatter, "TSCATTER"},
                                                 {Form::Broadcast, "TBROADCAST"},
                                                 {Form::Reduce, "TREDUCE"}};
  for (const auto& named : kForms) {
    transfer(named.first, 0);
    finish();
    expect_error([&] { transfer(named.first, 4); }, named.second,
                 {"out of bounds", "to 4194308", "4194304-byte window of rank 1"});
  }
}

TEST(TransferDeathTest, ATailNeedsDynamicExtents) {
  const DeviceMemory from(1 << 14), to(1 << 14);
  const auto put = [&](int rows, int cols) {
    launch_fixed_put(matrix_view(to.data(), rows, cols, 64), matrix_view(from.data(), rows, cols, 64), Order::ND);
  };
  put(32, 48);
  finish();
  expect_error([&] { put(33, 48); }, "TPUT", {"33 rows", "16", "DYNAMIC"});
  expect_error([&] { put(32, 47); }, "TPUT", {"47 columns", "16", "DYNAMIC"});
  expect_error([&] { put(-1, 16); }, "TPUT", {"(1, 1, 1, -1, 16) is negative"});
}

TEST(TransferDeathTest, RunTimeArgumentsAreChecked) {
  const DeviceMemory memory(1024);
  const View view = matrix_view(memory.data(), 4, 8, 8);
  const auto run = [&](ElementType type, Form form, int chunk_rows, int ranks, int root) {
    launch_transfer({type, form, false, {chunk_rows, 8}, view, {view, view}, ranks, root});
  };
  run(ElementType::I32, Form::PutAddChosenAtRunTime, 4, 1, 0);
  run(ElementType::I32, Form::Gather, 4, 2, 1);
  finish();
  expect_error([&] { run(ElementType::U32, Form::PutAddChosenAtRunTime, 4, 1, 0); }, "TPUT", {"not uint32_t"});
  expect_error([&] { run(ElementType::I32, Form::Gather, 0, 2, 1); }, "TGATHER", {"0x8", "positive"});
  expect_error([&] { run(ElementType::I32, Form::Gather, 4, 2, 2); }, "TGATHER", {"root is 2", "0 to 1"});
  expect_error([&] { run(ElementType::I32, Form::Gather, 4, 0, 0); }, "TGATHER", {"0 tensors"});
}

}  // namespace
