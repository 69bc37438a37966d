// Signals, flags, events and the scalar unit's built-in functions.
#include "support.hpp"

namespace {

View one_signal(void* word) { return matrix_view(word, 1, 1, 1); }

bool passes(const View& signals, std::int32_t value, Compare compare, bool waits) {
  const DeviceMemory passed(4);
  launch_check(signals, value, compare, waits, passed.data<std::int32_t>());
  return words_at(passed.data(), 1)[0] == 1;
}

TEST(Signals, ComparisonsAreSigned) {
  const DeviceMemory signal(Words{-1});
  for (const std::int32_t value : {INT32_MIN, -2, -1, 0, INT32_MAX}) {
    const bool expected[] = {-1 == value, -1 != value, -1 > value, -1 >= value, -1 < value, -1 <= value};
    for (int compare = 0; compare < 6; ++compare) {
      EXPECT_EQ(passes(one_signal(signal.data()), value, Compare(compare), false), expected[compare]) << compare;
      EXPECT_TRUE(!expected[compare] || passes(one_signal(signal.data()), value, Compare(compare), true)) << compare;
    }
  }
}

TEST(Signals, EveryWordOfAStridedTensorCountsAndNoOther) {
  Random random;
  for (int round = 0; round < 10; ++round) {
    View view = random.view({2, random.between(1, 3), 2, random.between(1, 3), random.between(1, 4)});
    for (std::int64_t& stride : view.stride) stride *= 1 + round % 2;
    Words words(span_of(view));
    std::vector<std::int64_t> members;
    for_each_element(view, view, [&](std::int64_t place, std::int64_t) { words[members.emplace_back(place)] = 7; });
    const DeviceMemory all_set(words);
    EXPECT_TRUE(passes(at(all_set.data(), view), 7, Compare::EQ, false));

    const std::int64_t late = members[random.between(0, members.size() - 1)];
    words[late] = 6;
    const DeviceMemory one_late(words), passed(4);
    EXPECT_FALSE(passes(at(one_late.data(), view), 7, Compare::EQ, false));
    const Ranks ranks(1);
    launch_check(at(one_late.data(), view), 7, Compare::EQ, true, passed.data<std::int32_t>());
    ranks.on(0, [&](aclrtStream stream) { launch_notify(one_late.data<std::int32_t>() + late, 7, false, 1, stream); });
    EXPECT_EQ(words_at(passed.data(), 1), Words{1});
  }
}

TEST(Signals, AGridMayBePartOfAWiderOne) {
  const DeviceMemory grid(Words{1, 1, 1, 0, 1, 1, 1, 0}), passed(8);
  launch_grid_test(grid.data<std::int32_t>(), 4, passed.data<std::int32_t>());
  launch_grid_test(grid.data<std::int32_t>(), 3, passed.data<std::int32_t>() + 1);
  EXPECT_EQ(words_at(passed.data(), 2), (Words{1, 0}));
}

TEST(Signals, NoAddIsLostBetweenBlocksAndRanks) {
  constexpr int kRepeats = 100000;  // with far fewer, adds that are not atomic rarely meet
  const Ranks ranks(kMaxRanks);
  upload(ranks.window(0, 0), Words{5, 0, 5}.data(), 12);
  for (int rank = 0; rank < kMaxRanks; ++rank) {
    std::int32_t* counter = ranks.window<std::int32_t>(0, rank) + 1;
    ranks.on(rank, [&](aclrtStream stream) { launch_notify(counter, rank - 2, true, kRepeats, stream, 4); });
  }
  ranks.finish();
  EXPECT_EQ(words_at(ranks.window(0, 0), 3), (Words{5, 12 * kRepeats * 4, 5}));
}

TEST(Signals, APayloadTravelsRoundARing) {
  constexpr int kLaps = 100;
  const Ranks ranks(kMaxRanks);
  for (int rank = 0; rank < kMaxRanks; ++rank) upload(ranks.window(rank, rank), Elements(ElementType::I32, 24));
  for (int rank = 0; rank < kMaxRanks; ++rank) {
    auto* next = ranks.window<std::int32_t>((rank + 1) % kMaxRanks, rank);
    ranks.on(rank, [&](aclrtStream stream) {
      launch_ring(ranks.window<std::int32_t>(rank, rank), next, rank == 0, kLaps, stream);
    });
  }
  ranks.finish();
  EXPECT_EQ(words_at(ranks.window(0, 0), 17)[16], kLaps * kMaxRanks);
}

TEST(SignalDeathTest, AWaitThatNobodyEndsIsListed) {
  const DeviceMemory signal(Words{2});
  EXPECT_TRUE(passes(one_signal(signal.data()), 2, Compare::GE, true));
  expect_error([&] { passes(one_signal(signal.data()), 3, Compare::GE, true); }, "TWAIT",
               {"rank 0, block 0", "expected >= 3", "actual 2"});
}

TEST(SignalDeathTest, ASignalIsAnAlignedWordOfAnAllocation) {
  const DeviceMemory signals(8);
  const auto word_at = [&](int byte) { return reinterpret_cast<std::int32_t*>(signals.data<char>() + byte); };
  launch_notify(word_at(4), 9, false, 1, nullptr);
  EXPECT_EQ(words_at(signals.data(), 2), (Words{0, 9}));
  expect_error([&] { launch_notify(word_at(8), 9, false, 1, nullptr); }, "TNOTIFY", {"byte 8 to 12", "8-byte"});
  expect_error([&] { launch_notify(word_at(2), 9, true, 1, nullptr); }, "TNOTIFY", {"byte 2 of", "not aligned"});
  expect_error([&] { passes(one_signal(word_at(2)), 0, Compare::EQ, false); }, "TTEST", {"not aligned"});
  expect_error([&] { passes(matrix_view(word_at(0), 1, 3, 3), 0, Compare::GE, true); }, "TWAIT", {"reads 12 bytes"});
}

constexpr int kS = 0, kV = 1, kMte2 = 4, kMte3 = 5, kAll = 6;
constexpr FlagStep kLoad = {FlagStep::Load, 0, 0, 0};
constexpr FlagStep set(int source, int destination, int id) { return {FlagStep::Set, source, destination, id}; }
constexpr FlagStep wait(int source, int destination, int id) { return {FlagStep::Wait, source, destination, id}; }
constexpr FlagStep barrier(int pipe) { return {FlagStep::Barrier, pipe, 0, 0}; }

void expect_flags(const FlagScript& right, const FlagScript& wrong, const std::string& instruction,
                  const std::vector<std::string>& words) {
  const DeviceMemory data(256);
  EXPECT_EQ(warnings_of([&] { launch_flags(right, data.data<float>()); }), "");
  expect_error([&] { launch_flags(wrong, data.data<float>()); }, instruction, words);
}

TEST(FlagDeathTest, AWaitNeedsASetOfItsOwn) {
  expect_flags({{set(kMte2, kV, 3), wait(kMte2, kV, 3)}}, {{set(kMte2, kV, 2), wait(kMte2, kV, 3)}}, "wait_flag",
               {"wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID3) has no set_flag", "end of the kernel"});
  expect_flags({{wait(kMte3, kV, 0), set(kMte3, kV, 0), barrier(kAll)}},
               {{wait(kMte3, kV, 0), barrier(kAll), set(kMte3, kV, 0)}}, "wait_flag", {"a barrier on PIPE_ALL"});
  expect_flags({{set(kV, kS, 0), wait(kV, kS, 0)}}, {{wait(kV, kS, 0), set(kV, kS, 0)}}, "wait_flag", {"to PIPE_S"});
}

TEST(FlagDeathTest, AWaitMayPrecedeASetThatItDoesNotHoldUp) {
  expect_flags({{wait(kV, kMte2, 0), kLoad, set(kV, kMte2, 0)}},
               {{wait(kV, kMte2, 0), wait(kMte2, kV, 0), set(kV, kMte2, 0), set(kMte2, kV, 0)}}, "wait_flag",
               {"holds up the work before its own"});
}

TEST(FlagDeathTest, PipesAndIdsAreChecked) {
  const FlagScript right = {{set(kV, kMte3, 7), wait(kV, kMte3, 7), barrier(kV)}};
  expect_flags(right, {{set(kV, kMte3, 8)}}, "set_flag", {"id is 8", "0 to 7"});
  expect_flags(right, {{wait(kAll, kV, 0)}}, "wait_flag", {"two single pipes", "PIPE_ALL"});
  expect_flags(right, {{barrier(7)}}, "pipe_barrier", {"7 is no pipe"});
}

TEST(FlagDeathTest, EventsAreFlags) {
  const Elements values = Random().bits(ElementType::F32, 64);
  const DeviceMemory src(values), dst(256);
  launch_event_copy(dst.data<float>(), src.data<float>(), true);
  EXPECT_TRUE(holds(dst.data(), values));
  expect_error([&] { launch_event_copy(dst.data<float>(), src.data<float>(), false); }, "TMOV",
               {"wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID5) has no set_flag"});
}

TEST(ScalarUnit, APollSeesWhatAnotherBlockPublishes) {
  for (const bool uncached : {false, true}) {
    const DeviceMemory words(48 * 4);
    launch_publication(words.data<std::int32_t>(), uncached);
    EXPECT_EQ(words_at(words.data(), 48)[32], -42) << uncached;
  }
}

TEST(ScalarUnit, AtomicAddsOfEveryTypeSpareTheirNeighbours) {
  for (const ElementType type : kAtomicTypes) {
    Elements counters(type, 3);
    const DeviceMemory memory(counters);
    launch_scalar_adds(type, memory.data<char>() + size_of(type), 10, 12);
    counters.set(1, 120);
    EXPECT_TRUE(holds(memory.data(), counters));
  }
}

TEST(ScalarUnit, AtomicAddReturnsTheOldValue) {
  if (!is_950()) GTEST_SKIP() << "only the 950 has atomicAdd";
  const DeviceMemory counter(4), marks(100 * 4);
  launch_tickets(counter.data<std::uint32_t>(), marks.data<std::uint32_t>(), 100);
  EXPECT_EQ(words_at(marks.data(), 100), Words(100, 1));
}

TEST(ScalarUnit, MoreBlocksThanCoresAllKnowTheirPlace) {
  constexpr int kBlocks = 150;
  const DeviceMemory words(kBlocks * 64);
  launch_places(words.data<std::int32_t>(), kBlocks);
  for (int block = 0; block < kBlocks; ++block) {
    EXPECT_EQ(words_at(words.data<std::int32_t>() + 16 * block, 4), (Words{block, kBlocks, 0, 1}));
  }
}

}  // namespace
