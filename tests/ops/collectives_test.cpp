#include "tilepod/ops/collectives.hpp"

#include "support.hpp"

namespace {

using ops::Algorithm;
using ops::ReduceOp;

constexpr int kRankCounts[] = {1, 2, 3, 8};
constexpr int64_t kMostElements = 70'001;

struct Case {
  int64_t count;
  int blocks;
  bool is_in_window;
  bool is_in_place;
};
constexpr Case kCases[] = {{0, 0, true, false},    {1, 24, true, false},           {7, 1, false, true},
                           {1000, 4, true, true},  {4099, 8, false, false},        {kMostElements, 24, true, false},
                           {333, 0, false, false}, {kMostElements, 0, false, true}};

std::vector<float> input_of(int rank, int64_t count) { return small_integers(count, rank, 15); }

std::vector<float> slice(const std::vector<float>& values, int64_t number, int64_t count) {
  return {values.begin() + number * count, values.begin() + (number + 1) * count};
}

std::vector<float> reduced(int ranks, int64_t count, ReduceOp reduction) {
  std::vector<float> result = input_of(0, count);
  for (int rank = 1; rank < ranks; ++rank) {
    const std::vector<float> terms = input_of(rank, count);
    std::transform(result.begin(), result.end(), terms.begin(), result.begin(), [&](float a, float b) {
      if (reduction == ReduceOp::Sum) return a + b;
      return reduction == ReduceOp::Max ? std::max(a, b) : std::min(a, b);
    });
  }
  return result;
}

/// The buffers of one case. In place, the smaller lies at this rank's place in the larger.
template <typename T>
struct TestRun : Case {
  void fill(int src_arrays, int dst_arrays) {
    const int64_t own = team.rank() * count;
    src = first + (is_in_place && dst_arrays > src_arrays ? own : 0);
    dst = is_in_place ? first + (src_arrays > dst_arrays ? own : 0) : second;
    ops::upload(src, converted<T>(input_of(team.rank(), count * src_arrays)));
  }

  testing::AssertionResult gives(const std::vector<float>& expected) const {
    team.synchronize();
    return equals_rounded(ops::download(dst, expected.size()), expected);
  }

  ops::CollectiveOptions options(Algorithm algorithm = Algorithm::Auto) const { return {algorithm, blocks}; }

  const ops::Team& team;
  T* first;
  T* second;
  T* src = nullptr;
  T* dst = nullptr;
};

template <typename T>
void in_every_case(const std::function<void(TestRun<T>&, const ops::Team&)>& body) {
  for (const int ranks : kRankCounts) {
    on_ranks(ranks, [&](ops::Team& team) {
      const int64_t room = kMostElements * ranks;
      T* window = team.allocate<T>(2 * room);
      const ops::DeviceArray<T> plain(2 * room);
      for (const Case& one : kCases) {
        SCOPED_TRACE("case " + std::to_string(&one - kCases));
        T* memory = one.is_in_window ? window : plain.data();
        TestRun<T> trial{one, team, memory, memory + room};
        body(trial, team);
      }
    });
  }
}

template <typename T>
class CollectivesOf : public testing::Test {};
using Elements = testing::Types<half, bfloat16_t, float, int32_t>;
TYPED_TEST_SUITE(CollectivesOf, Elements, );

TYPED_TEST(CollectivesOf, AllReduceInEveryAlgorithm) {
  in_every_case<TypeParam>([](auto& trial, const ops::Team& team) {
    for (const ReduceOp reduction : {ReduceOp::Sum, ReduceOp::Max, ReduceOp::Min}) {
      const std::vector<float> expected = reduced(team.size(), trial.count, reduction);
      for (const Algorithm algorithm : {Algorithm::Auto, Algorithm::Ring, Algorithm::MeshAtomic, Algorithm::MeshReduce,
                                        Algorithm::OneShot, Algorithm::BuiltIn, Algorithm::TwoShot}) {
        if (algorithm == Algorithm::MeshAtomic && reduction != ReduceOp::Sum) continue;
        if (algorithm == Algorithm::BuiltIn && !ops::internal::kHasBuiltInReduce<TypeParam>) continue;
        trial.fill(1, 1);
        ops::all_reduce(team, trial.src, trial.dst, trial.count, reduction, trial.options(algorithm));
        EXPECT_TRUE(trial.gives(expected))
            << "algorithm " << static_cast<int>(algorithm) << ", reduction " << static_cast<int>(reduction);
      }
    }
  });
}

TYPED_TEST(CollectivesOf, ReduceScatterAndReduce) {
  in_every_case<TypeParam>([](auto& trial, const ops::Team& team) {
    const int root = team.size() - 1;
    for (const ReduceOp reduction : {ReduceOp::Sum, ReduceOp::Max, ReduceOp::Min}) {
      trial.fill(team.size(), 1);
      ops::reduce_scatter(team, trial.src, trial.dst, trial.count, reduction, trial.options());
      EXPECT_TRUE(
          trial.gives(slice(reduced(team.size(), trial.count * team.size(), reduction), team.rank(), trial.count)));
      trial.fill(1, 1);
      ops::reduce(team, trial.src, trial.dst, trial.count, root, reduction, trial.options());
      EXPECT_TRUE(trial.gives(reduced(team.size(), team.rank() == root ? trial.count : 0, reduction)));
    }
  });
}

TYPED_TEST(CollectivesOf, AllGatherAllToAllAndBroadcast) {
  in_every_case<TypeParam>([](auto& trial, const ops::Team& team) {
    std::vector<float> gathered;
    std::vector<float> exchanged;
    for (int peer = 0; peer < team.size(); ++peer) {
      const std::vector<float> theirs = input_of(peer, trial.count * team.size());
      for (const float value : slice(theirs, 0, trial.count)) gathered.push_back(value);
      for (const float value : slice(theirs, team.rank(), trial.count)) exchanged.push_back(value);
    }
    trial.fill(1, team.size());
    ops::all_gather(team, trial.src, trial.dst, trial.count, trial.options());
    EXPECT_TRUE(trial.gives(gathered));
    trial.fill(team.size(), team.size());
    ops::all_to_all(team, trial.src, trial.dst, trial.count, trial.options());
    EXPECT_TRUE(trial.gives(exchanged));
    trial.fill(1, 1);
    ops::broadcast(team, trial.src, trial.dst, trial.count, team.size() / 2, trial.options());
    EXPECT_TRUE(trial.gives(input_of(team.size() / 2, trial.count)));
  });
}

/// With a window of 1 MiB, in which the larger count takes several pieces.
TEST(Collectives, GoThroughServersOfAnySize) {
  constexpr int64_t kMost = 70'001;
  for (const auto& [ranks, per_server] : {std::pair{4, 2}, {6, 2}, {6, 3}, {3, 1}, {3, 3}}) {
    run_on_ranks(ranks, [ranks = ranks, per_server = per_server](Rank& rank) {
      auto* window = rank.symmetric<float>(2 * kMost * ranks);
      auto* plain = rank.device<float>(2 * kMost * ranks);
      ops::Peers windows = rank.team().unused_windows();
      windows.window_bytes = 1 << 20;
      const ops::Team small(rank.team().comm(), rank.stream(), windows);
      const int root = ranks - 2;
      for (const Case& one : {Case{5, 1, true, true}, {kMost, 3, true, false}, {kMost, 4, false, true}}) {
        SCOPED_TRACE(std::to_string(per_server) + " in a server, count " + std::to_string(one.count));
        const ops::Team& team = one.is_in_window ? rank.team() : small;
        float* memory = one.is_in_window ? window : plain;
        TestRun<float> trial{one, team, memory, memory + kMost * ranks};
        const ops::CollectiveOptions tiered{Algorithm::Tiered, one.blocks, per_server};
        const int64_t count = one.count;
        trial.fill(1, 1);
        ops::all_reduce(team, trial.src, trial.dst, count, ReduceOp::Sum, tiered);
        EXPECT_TRUE(trial.gives(reduced(ranks, count, ReduceOp::Sum)));
        trial.fill(1, 1);
        ops::reduce(team, trial.src, trial.dst, count, root, ReduceOp::Max, tiered);
        EXPECT_TRUE(trial.gives(reduced(ranks, team.rank() == root ? count : 0, ReduceOp::Max)));
        trial.fill(1, 1);
        ops::broadcast(team, trial.src, trial.dst, count, root, tiered);
        EXPECT_TRUE(trial.gives(input_of(root, count)));
        trial.fill(ranks, 1);
        ops::reduce_scatter(team, trial.src, trial.dst, count, ReduceOp::Sum, tiered);
        EXPECT_TRUE(trial.gives(slice(reduced(ranks, count * ranks, ReduceOp::Sum), team.rank(), count)));
        trial.fill(1, ranks);
        ops::all_gather(team, trial.src, trial.dst, count, tiered);
        std::vector<float> gathered;
        for (int peer = 0; peer < ranks; ++peer) {
          for (const float value : input_of(peer, count)) gathered.push_back(value);
        }
        EXPECT_TRUE(trial.gives(gathered));
      }
    });
  }
}

TEST(Collectives, RunOnTheMostRanks) {
  run_on_ranks(ops::kMaxRanks, [](Rank& rank) {
    constexpr int kCount = ops::kMaxRanks * 65;
    int32_t* src = rank.symmetric(std::vector<int32_t>(kCount, rank.id()));
    auto* dst = rank.device<int32_t>(kCount);
    for (const Algorithm algorithm : {Algorithm::MeshReduce, Algorithm::OneShot, Algorithm::Tiered}) {
      ops::all_reduce(rank.team(), src, dst, kCount, ReduceOp::Sum, {algorithm});
      EXPECT_TRUE(is_close(rank.download(dst, kCount), (ops::kMaxRanks - 1) * ops::kMaxRanks / 2.0));
    }
    ops::all_to_all(rank.team(), src, dst, 1);
    std::vector<int32_t> ranks(ops::kMaxRanks);
    std::iota(ranks.begin(), ranks.end(), 0);
    EXPECT_EQ(rank.download(dst, ops::kMaxRanks), ranks);
  });
}

TYPED_TEST(CollectivesOf, KeepZerosOnesAndExtremeValues) {
  using T = TypeParam;
  const float largest = std::is_same_v<T, half> ? 65504 : std::is_integral_v<T> ? 0x1p31F - 128 : 0x1.fep127F;
  const float tiniest = std::is_same_v<T, half> ? 0x1p-24F : std::is_integral_v<T> ? 1 : 0x1p-126F;
  run_on_ranks(3, [&](Rank& rank) {
    const float sign = rank.id() == 1 ? -1 : 1;
    T* src = rank.symmetric(converted<T>(std::vector<float>{0, 1, sign * largest, tiniest}));
    T* dst = rank.symmetric<T>(4);
    const auto gives = [&](ReduceOp reduction, const std::vector<float>& expected) {
      ops::all_reduce(rank.team(), src, dst, 4, reduction, {Algorithm::MeshReduce});
      return equals_rounded(rank.download(dst, 4), expected);
    };
    EXPECT_TRUE(gives(ReduceOp::Sum, {0, 3, largest, 3 * tiniest}));
    EXPECT_TRUE(gives(ReduceOp::Max, {0, 1, largest, tiniest}));
    EXPECT_TRUE(gives(ReduceOp::Min, {0, 1, -largest, tiniest}));
  });
}

TEST(Collectives, TheSeparateReduceRepeatsBitForBit) {
  constexpr int kCount = 5000;
  const auto terms_of = [](int rank) {
    std::vector<float> terms = small_integers(kCount, rank, 1000);
    for (float& term : terms) term /= 7;
    return converted<half>(terms);
  };
  std::vector<float> in_rank_order(kCount);
  for (int rank = 0; rank < 8; ++rank) {
    const std::vector<half> terms = terms_of(rank);
    for (int index = 0; index < kCount; ++index) in_rank_order[index] += static_cast<float>(terms[index]);
  }
  run_on_ranks(8, [&](Rank& rank) {
    half* src = rank.symmetric(terms_of(rank.id()));
    half* dst = rank.symmetric<half>(kCount);
    for (const int blocks : {1, 4, 8, 24}) {
      for (const Algorithm algorithm : {Algorithm::MeshReduce, Algorithm::TwoShot, Algorithm::OneShot}) {
        ops::all_reduce(rank.team(), src, dst, kCount, ReduceOp::Sum, {algorithm, blocks});
        EXPECT_TRUE(equals_rounded(rank.download(dst, kCount), in_rank_order));
      }
    }
  });
}

TYPED_TEST(CollectivesOf, SumsAcrossHostsHaveTheBitsOfTheMesh) {
  using T = TypeParam;
  constexpr int kCount = 270'001;  // several pieces, in a window of 1 MiB
  for (const auto& [ranks, per_host] : {std::pair{2, 1}, {4, 2}, {6, 3}, {9, 3}}) {
    run_on_ranks(ranks, [per_host = per_host](Rank& rank) {
      std::vector<float> terms = small_integers(kCount, rank.id(), 1000);
      for (float& term : terms) term /= 7;
      terms[0] = 60'000;  // the sum overflows half
      T* src = rank.symmetric(converted<T>(terms));
      T* dst = rank.symmetric<T>(kCount);
      ops::Peers windows = rank.team().unused_windows();
      windows.window_bytes = 1 << 20;
      rank.team().allocate_signals(windows.window_bytes / sizeof(int32_t));
      const ops::Team chained({windows, {per_host}}, rank.stream());
      for (const int count : {kCount, 5}) {
        ops::all_reduce(rank.team(), src, dst, count, ReduceOp::Sum, {Algorithm::MeshReduce});
        const std::vector<float> expected = converted<float>(rank.download(dst, count));
        ops::clear(dst, count);
        ops::all_reduce(chained, src, dst, count, ReduceOp::Sum,
                        {count > 5 ? Algorithm::Auto : Algorithm::MeshReduce, 3});
        EXPECT_TRUE(equals_rounded(rank.download(dst, count), expected));
      }
    });
  }
}

TEST(Collectives, FollowEachOtherWithNoHostInBetween) {
  run_on_ranks(3, [](Rank& rank) {
    constexpr int kCount = 700;
    int32_t* values = rank.symmetric(std::vector<int32_t>(kCount, 1));
    uint32_t expected = 1;
    for (int launch = 0; launch < 200; ++launch, expected *= 3) {
      ops::all_reduce(rank.team(), values, values, kCount, ReduceOp::Sum, {Algorithm(launch % 8), 1 + launch % 5});
    }
    EXPECT_EQ(rank.download(values, kCount), std::vector<int32_t>(kCount, static_cast<int32_t>(expected)));
  });
}

TEST(Collectives, PassLargeBuffersThroughTheWindowInPieces) {
  constexpr int64_t kCount = 2'500'003;
  const std::vector<float> sum = reduced(2, 2 * kCount, ReduceOp::Sum);
  run_on_ranks(2, [&](Rank& rank) {
    float* src = rank.device(input_of(rank.id(), 2 * kCount));
    auto* dst = rank.device<float>(2 * kCount);
    ops::reduce_scatter(rank.team(), src, dst + rank.id() * kCount, kCount);
    ops::all_gather(rank.team(), dst + rank.id() * kCount, dst, kCount);
    EXPECT_TRUE(rank.download(dst, 2 * kCount) == sum);
    ops::all_reduce(rank.team(), src, src, 2 * kCount);
    EXPECT_TRUE(rank.download(src, 2 * kCount) == sum);
  });
}

TEST(Collectives, NameBadArguments) {
  on_ranks(2, [](ops::Team& team) {
    auto* data = team.allocate<float>(64);
    EXPECT_REFUSED(ops::all_reduce(team, data, data, -1), "AllReduce: the count is -1");
    EXPECT_REFUSED(ops::all_reduce(team, data, data + 1, 8), "the destination is 4 bytes after the source");
    EXPECT_REFUSED(ops::all_reduce(team, data, data, 8, ReduceOp::Max, {Algorithm::MeshAtomic}),
                   "the reduction is Max");
    EXPECT_REFUSED(ops::all_reduce(team, data, data, 8, ReduceOp::Sum, {Algorithm::Auto, 49}), "49 vector blocks");
    EXPECT_REFUSED(ops::all_reduce(team, data, data, 8, ReduceOp::Sum, {Algorithm::Tiered, 0, 3}),
                   "2 ranks do not fill servers of 3");
    EXPECT_REFUSED(ops::broadcast(team, data, data, 8, 2), "the root is 2, but there are 2 ranks");
    EXPECT_REFUSED(ops::all_gather<float>(team, data, nullptr, 8), "the destination is null");
    EXPECT_REFUSED(team.allocate<float>(1 << 30), "the window is too small: 1073741824 elements of 4 bytes");
  });
}

}  // namespace
