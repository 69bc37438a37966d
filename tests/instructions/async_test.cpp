// BuildAsyncSession, TPUT_ASYNC and TGET_ASYNC, with SDMA and URMA.
#include <memory>
#include <numeric>
#include <thread>

#include "pto/comm/async/sdma/sdma_workspace_manager.hpp"
#include "pto/comm/async/urma/urma_workspace_manager.hpp"
#include "support.hpp"

namespace {

constexpr int kWords = 4000;

Words counting(int count, int first = 1) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

/// The outcome of block 0.
AsyncOutcome run(AsyncCopy copy, int blocks = 1) {
  const DeviceMemory outcomes(blocks * sizeof(AsyncOutcome));
  copy.outcome = outcomes.data<AsyncOutcome>();
  launch_async(copy, nullptr, blocks);
  AsyncOutcome outcome{};
  download(&outcome, copy.outcome, sizeof outcome);
  return outcome;
}

class Sdma : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(manager_.Init()); }

  /// A copy of kWords counting words over zeros, between the windows of ranks 0 and 1.
  AsyncCopy prepare(bool is_put) {
    upload(ranks_.window(is_put ? 0 : 1, 0), counting(kWords).data(), kWords * 4);
    upload(ranks_.window(is_put ? 1 : 0, 0), Words(kWords).data(), kWords * 4);
    return {manager_.GetWorkspaceAddr(), ranks_.window<std::int32_t>(is_put ? 1 : 0, 0),
            ranks_.window<std::int32_t>(is_put ? 0 : 1, 0), kWords, is_put};
  }
  /// The 950 has an engine only for gets.
  static std::vector<bool> directions() { return is_950() ? std::vector{false} : std::vector{false, true}; }

  Ranks ranks_{2};
  pto::comm::sdma::SdmaWorkspaceManager manager_;
};
using SdmaDeathTest = Sdma;

TEST_F(Sdma, APostReturnsBeforeItIsDoneAndItsWaitCoversEarlierPosts) {
  for (const bool is_put : directions()) {
    for (const int posts : {1, 4, 100}) {
      AsyncCopy copy = prepare(is_put);
      copy.posts = posts;
      copy.words = kWords / posts;
      copy.queues = 3;
      copy.block_bytes = 64;
      const AsyncOutcome outcome = run(copy);
      EXPECT_TRUE(outcome.is_valid && outcome.is_done);
      EXPECT_EQ((Words{outcome.last_word_after_post, outcome.first_word_at_end, outcome.last_word_at_end}),
                (Words{0, 1, kWords}));
      EXPECT_EQ(words_at(copy.dst, kWords), counting(kWords));
    }
  }
}

TEST_F(Sdma, TestFailsAtFirstAndThenCompletes) {
  AsyncCopy copy = prepare(false);
  copy.completion = Completion::TestLast;
  const AsyncOutcome outcome = run(copy);
  EXPECT_TRUE(outcome.is_done && outcome.tests > 1);
  EXPECT_EQ(outcome.last_word_at_end, kWords);
}

TEST_F(Sdma, WithoutAWaitTheKernelSeesOldDataButTheHostDoesNot) {
  AsyncCopy copy = prepare(false);
  copy.completion = Completion::None;
  EXPECT_EQ(run(copy).last_word_at_end, 0);
  EXPECT_EQ(words_at(copy.dst, kWords), counting(kWords));
}

TEST_F(Sdma, APostCompletesWhileItsCoreWaitsForTheAnswer) {
  for (const Completion completion : {Completion::AwaitEchoByWait, Completion::AwaitEchoByTest}) {
    AsyncCopy copy = prepare(!is_950());
    const DeviceMemory echo(4), passed(4);
    copy.completion = completion;
    copy.echo = echo.data<std::int32_t>();
    ranks_.on(0, [&](aclrtStream stream) {
      launch_check(matrix_view(copy.dst + kWords - 1, 1, 1, 1), kWords, Compare::EQ, true, passed.data<std::int32_t>(),
                   stream);
      launch_notify(copy.echo, 1, false, 1, stream);
    });
    EXPECT_EQ(run(copy).last_word_at_end, kWords);
  }
}

TEST_F(Sdma, EachBlockHasItsOwnSession) {
  for (const bool is_put : {false, true}) {
    AsyncCopy copy = prepare(is_put);
    copy.posts = 2;
    copy.words = kWords / 16;
    run(copy, 8);
    EXPECT_EQ(words_at(copy.dst, kWords), counting(kWords));
  }
}

TEST_F(Sdma, TheOffsetShiftsBothSides) {
  for (const bool is_put : directions()) {
    AsyncCopy copy = prepare(is_put);
    copy.words = 3;
    copy.offset = 8;
    run(copy);
    EXPECT_EQ(words_at(copy.dst, 6), (Words{0, 0, 3, 4, 5, 0}));
  }
}

TEST_F(Sdma, ASessionIsRefusedOutsideItsLimits) {
  const auto builds = [&](std::uint32_t sync_id, std::uint32_t queues, std::uint32_t group) {
    AsyncCopy copy = prepare(false);
    copy.sync_id = sync_id;
    copy.queues = queues;
    copy.group = group;
    return run(copy).is_built;
  };
  EXPECT_TRUE(builds(7, 48, 0) && builds(0, 4, 11) && builds(0, 1, 47));
  EXPECT_FALSE(builds(8, 1, 0) || builds(0, 0, 0) || builds(0, 49, 0) || builds(0, 4, 12));
  EXPECT_FALSE(run({nullptr, nullptr, nullptr, 0}).is_built);
}

TEST_F(Sdma, AnEmptyPostIsInvalidAndComplete) {
  AsyncCopy empty = prepare(false);
  empty.words = 0;
  const AsyncOutcome outcome = run(empty);
  EXPECT_TRUE(!outcome.is_valid && outcome.is_done);
  EXPECT_EQ(words_at(empty.dst, kWords), Words(kWords));
}

TEST_F(SdmaDeathTest, APostThatTheChipWouldDropStopsTheJob) {
  AsyncCopy not_flat = prepare(true);
  not_flat.rows = 2;
  expect_error([&] { run(not_flat); }, "TPUT_ASYNC", {"must be flat"});
  AsyncCopy too_many_pieces = prepare(false);
  too_many_pieces.block_bytes = 4;
  expect_error([&] { run(too_many_pieces); }, "TGET_ASYNC", {"4000 pieces of 4 bytes"});
}

TEST_F(Sdma, The950PutsThroughTheScratchTileWithAnyWorkspace) {
  if (!is_950()) GTEST_SKIP() << "the other chips have an engine for it";
  const DeviceMemory any_memory(64);
  AsyncCopy copy = prepare(true);
  copy.workspace = any_memory.data();
  copy.offset = 8;
  const AsyncOutcome outcome = run(copy);
  EXPECT_TRUE(outcome.is_built && !outcome.is_valid && outcome.is_done);
  EXPECT_EQ(words_at(copy.dst, kWords), counting(kWords));
  // The last piece is half a tile, over the piece before it.
  EXPECT_EQ(Words(outcome.scratch, outcome.scratch + 32), counting(32, kWords - 31));
  EXPECT_EQ(Words(outcome.scratch + 32, outcome.scratch + 64), counting(32, kWords - 63));
}

TEST_F(SdmaDeathTest, BothSidesMustHoldTheTransfer) {
  const DeviceMemory exact(kWords * 4), one_short(kWords * 4 - 4);
  for (const bool is_put : {false, true}) {
    const char* instruction = is_put ? "TPUT_ASYNC" : "TGET_ASYNC";
    AsyncCopy copy = prepare(is_put);
    copy.dst = exact.data<std::int32_t>();
    EXPECT_EQ(run(copy).last_word_at_end, kWords);
    copy.missing_in_dst = 1;
    expect_error([&] { run(copy); }, instruction, {"source has 4000 elements", "only 3999"});
    copy.missing_in_dst = 0;
    copy.dst = one_short.data<std::int32_t>();
    expect_error([&] { run(copy); }, instruction, {"to 16000", "15996-byte allocation"});
  }
}

TEST_F(SdmaDeathTest, APostNeedsABuiltSessionAndARealWorkspace) {
  AsyncCopy copy = prepare(false);
  copy.posts_if_unbuilt = true;
  EXPECT_TRUE(run(copy).is_valid);
  copy.queues = 0;
  expect_error([&] { run(copy); }, "TGET_ASYNC", {"session was not built"});
  const DeviceMemory any_memory(1 << 16);
  copy.queues = 1;
  copy.workspace = any_memory.data();
  expect_error([&] { run(copy); }, is_950() ? "TGET_ASYNC" : "BuildAsyncSession", {"live SdmaWorkspaceManager"});
}

/// Three ranks that have registered ordinary device memory, in which rank r counts from r * kWords.
class Urma : public testing::Test {
 protected:
  static constexpr int kRanks = 3;

  void SetUp() override {
    if (!is_950()) GTEST_SKIP() << "only the 950 has URMA";
    std::vector<std::jthread> hosts;
    hosts.reserve(kRanks);
    for (int rank = 0; rank < kRanks; ++rank) {
      hosts.emplace_back([this, rank] {
        aclrtSetDevice(rank);
        buffers_[rank] = std::make_unique<DeviceMemory>(counting(kWords, rank * kWords));
        EXPECT_TRUE(managers_[rank].Init(ranks_.comm(rank), rank, kRanks, buffers_[rank]->data(), kWords * 4));
      });
    }
  }

  AsyncCopy copy_with(std::uint32_t peer, bool is_put) const {
    auto* own = buffers_[0]->data<std::int32_t>();
    auto* remote = reinterpret_cast<std::int32_t*>(managers_[0].PeerBaseAddr(peer));
    AsyncCopy copy = {managers_[0].GetWorkspaceAddr(), is_put ? remote : own, is_put ? own : remote, kWords, is_put};
    copy.is_urma = true;
    copy.peer = peer;
    return copy;
  }

  Ranks ranks_{kRanks};
  std::unique_ptr<DeviceMemory> buffers_[kRanks];
  pto::comm::urma::UrmaWorkspaceManager managers_[kRanks];
};
using UrmaDeathTest = Urma;

TEST_F(Urma, PutsAndGetsReachOrdinaryMemoryAfterTheyReturn) {
  for (const bool names_peer_in_post : {false, true}) {
    for (int rank = 0; rank < kRanks; ++rank) {
      upload(buffers_[rank]->data(), counting(kWords, rank * kWords).data(), kWords * 4);
    }
    for (const bool is_put : {false, true}) {  // from rank 2 to rank 0, and on to rank 1
      AsyncCopy copy = copy_with(is_put ? 1 : 2, is_put);
      copy.names_peer_in_post = names_peer_in_post;
      copy.completion = names_peer_in_post ? Completion::TestLast : Completion::WaitForLast;
      copy.posts = 4;
      copy.words = kWords / 4;
      const AsyncOutcome outcome = run(copy);
      EXPECT_TRUE(outcome.is_valid && outcome.is_done);
      EXPECT_EQ((Words{outcome.last_word_after_post, outcome.first_word_at_end, outcome.last_word_at_end}),
                (Words{(is_put ? 2 : 1) * kWords - 1, 2 * kWords, 3 * kWords - 1}));
    }
    EXPECT_EQ(words_at(buffers_[1]->data(), kWords), counting(kWords, 2 * kWords));
  }
}

TEST_F(UrmaDeathTest, TheRemoteSideMustBeThePeersBuffer) {
  const DeviceMemory base(8);
  const auto ask = [&](int peer) {
    launch_peer_base(base.data<std::uint64_t>(), managers_[0].GetWorkspaceAddr(), peer);
  };
  ask(2);
  AsyncCopy copy = copy_with(2, true);
  download(&copy.dst, base.data(), sizeof copy.dst);
  run(copy);
  EXPECT_EQ(words_at(buffers_[2]->data(), kWords), counting(kWords, 0));
  expect_error([&] { ask(3); }, "UrmaPeerMrBaseAddr", {"peer is 3", "0 to 2"});
  copy.peer = 1;
  expect_error([&] { run(copy); }, "TPUT_ASYNC", {"not the buffer that peer 1 registered"});
  copy.peer = 2;
  ++copy.dst;
  expect_error([&] { run(copy); }, "TPUT_ASYNC", {"from byte 4 to 16004", "16000-byte"});
}

}  // namespace
