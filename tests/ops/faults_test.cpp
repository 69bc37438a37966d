// Faults fail their test and leave the process fit for the next. Under `tilepod check` they would stop the job.
#include "support.hpp"
#include "tilepod/ops/collectives.hpp"
#include "tilepod/ops/parts.hpp"

namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr int kLineOfWait = __LINE__ + 1;
__global__ AICORE void await_two(__gm__ int32_t* signal) { ops::await_signal(signal, ops::WaitCmp::EQ, 2); }

__global__ AICORE void poll_for_two(__gm__ int32_t* signal) {
  while (!ops::test_signal(signal, ops::WaitCmp::EQ, 2)) {
  }
}

__global__ AICORE void copy_floats(__gm__ float* dst, __gm__ float* src, int count) {
  ops::copy_elements(dst, src, count);
}

__global__ AICORE void store_one(__gm__ int32_t* place) { *place = 1; }

class Faults : public testing::Test {
 protected:
  static std::string failures_on(int ranks, const std::function<void(Rank&)>& body) {
    return failures_of([&] { run_on_ranks(ranks, body); });
  }

  void TearDown() override {
    run_on_ranks(8, [](Rank& rank) {
      float* data = rank.symmetric(std::vector<float>(100, 1));
      ops::all_reduce(rank.team(), data, data, 100, ops::ReduceOp::Sum, {ops::Algorithm::Ring, 48});
      EXPECT_TRUE(is_close(rank.download(data, 100), 8));
    });
  }
};

TEST_F(Faults, ADeadlockListsItsWaiters) {
  const std::string failures = failures_on(3, [](Rank& rank) {
    int32_t* signal = rank.signals();
    if (rank.id() == 1) await_two<<<1, nullptr, rank.stream()>>>(signal);
    rank.barrier();
  });
  EXPECT_THAT(failures, AllOf(testing::StartsWith("deadlock: "), HasSubstr("rank 1, block 0 of await_two, "),
                              HasSubstr("faults_test.cpp:" + std::to_string(kLineOfWait) + ": waits in TWAIT"),
                              HasSubstr("waits in HcclBarrier for rank 1 of 3")));
}

TEST_F(Faults, AnEndlessPollIsADeadlock) {
  EXPECT_THAT(failures_on(2, [](Rank& rank) { poll_for_two<<<2, nullptr, rank.stream()>>>(rank.signals()); }),
              AllOf(HasSubstr("nothing is left that could end these polls"), HasSubstr("rank 1, block 1 of poll_for")));
}

TEST_F(Faults, AnOverrunNamesItsRank) {
  const std::string failures = failures_on(4, [](Rank& rank) {
    auto* data = rank.device<float>(256);
    copy_floats<<<1, nullptr, rank.stream()>>>(data, rank.symmetric<float>(512), rank.id() == 2 ? 512 : 256);
    rank.barrier();
  });
  EXPECT_THAT(failures, AllOf(HasSubstr("out of bounds"), HasSubstr("in rank 2, block 0 of copy_floats")));
}

TEST_F(Faults, EachBufferHasItsOwnBoundsAndItsLine) {
  constexpr int kLineOfBuffers = __LINE__ + 3;
  const auto failures_of_copy = [](bool is_symmetric, int first, int count) {
    return failures_on(2, [=](Rank& rank) {
      float* dst = is_symmetric ? rank.remote(rank.symmetric<float>(256), 1 - rank.id()) : rank.device<float>(256);
      copy_floats<<<1, nullptr, rank.stream()>>>(dst + first, rank.symmetric<float>(1024), count);
      rank.barrier();
    });
  };
  for (const bool is_symmetric : {true, false}) {
    EXPECT_EQ(failures_of_copy(is_symmetric, 0, 256), "");
    for (const auto& [first, count] : {std::pair{0, 1024}, {256, 8}, {-8, 8}}) {
      EXPECT_THAT(failures_of_copy(is_symmetric, first, count),
                  AllOf(HasSubstr("out of bounds"), HasSubstr("of the 1024-byte "),
                        HasSubstr("faults_test.cpp:" + std::to_string(kLineOfBuffers))));
    }
  }
}

TEST_F(Faults, MessagesMustMatch) {
  const auto exchange = [](Rank& rank, bool sends, int count) {
    const auto call = sends ? HcclSend : HcclRecv;
    call(rank.device<float>(8), count, HCCL_DATA_TYPE_FP32, 1 - rank.id(), rank.team().comm(), rank.stream());
  };
  EXPECT_THAT(failures_on(2, [&](Rank& rank) { exchange(rank, rank.id() == 0, 2 + rank.id()); }),
              HasSubstr("rank 0 sends 8 bytes, but rank 1 receives 12"));
  EXPECT_THAT(failures_on(2, [&](Rank& rank) { exchange(rank, true, 2), exchange(rank, false, 2); }),
              AllOf(testing::StartsWith("deadlock: "), HasSubstr("hccl_send")));
}

TEST_F(Faults, KernelsMayCrashAgainAndAgain) {
  for (int round = 0; round < 4; ++round) {
    EXPECT_THAT(failures_on(2, [](Rank& rank) { store_one<<<4, nullptr, rank.stream()>>>(nullptr); }),
                HasSubstr("lies in no device allocation"));
  }
}

TEST_F(Faults, RanksThatDisagreeAreToldOnWhat) {
  const auto complaint = [](const std::function<void(ops::Team&, float*, int)>& call) {
    return failures_on(2, [&call](Rank& rank) { call(rank.team(), rank.symmetric<float>(1 << 21), rank.id()); });
  };
  const auto names = [](const std::string& subject, const std::string& of_first, const std::string& of_second) {
    return AllOf(HasSubstr("the ranks disagree on the " + subject), HasSubstr("rank 0 has " + of_first),
                 HasSubstr("rank 1 has " + of_second));
  };
  EXPECT_THAT(complaint([](auto& team, float* data, int id) { ops::all_reduce(team, data, data, id << 20); }),
              names("count", "0", "1048576"));
  EXPECT_THAT(complaint([](auto& team, float* data, int id) { ops::broadcast(team, data, data, 8, id); }),
              names("root", "0", "1"));
  EXPECT_THAT(complaint([](auto& team, float* data, int id) {
                ops::all_reduce(team, data, data, 8, id == 0 ? ops::ReduceOp::Max : ops::ReduceOp::Min);
              }),
              names("reduction", "Max", "Min"));
  EXPECT_THAT(complaint([](auto& team, float* data, int id) {
                auto* words = reinterpret_cast<int32_t*>(data);
                id == 0 ? ops::all_reduce(team, data, data, 8) : ops::all_reduce(team, words, words, 8);
              }),
              names("element type", "float", "int32"));
  EXPECT_THAT(complaint([](auto& team, float* data, int id) {
                id == 0 ? ops::all_reduce(team, data, data, 8) : ops::all_to_all(team, data, data, 8);
              }),
              names("operator", "AllReduce", "AllToAll"));
}

}  // namespace
