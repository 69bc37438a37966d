#include <hccl/hccl.h>

#include "support.hpp"

namespace {

using testing::HasSubstr;

std::vector<float> counting(size_t count, float first, float step = 1) {
  std::vector<float> values(count);
  for (size_t index = 0; index < count; ++index) values[index] = first + step * static_cast<float>(index);
  return values;
}

template <typename T>
void expect_reductions(Rank& rank, HcclDataType type) {
  constexpr int kCount = 7;
  const auto ranks = static_cast<float>(rank.count());
  T* src = rank.device(converted<T>(counting(kCount * rank.count(), static_cast<float>(rank.id()))));
  T* dst = rank.device<T>(kCount);
  HcclComm comm = rank.team().comm();
  ASSERT_EQ(HcclAllReduce(src, dst, kCount, type, HCCL_REDUCE_SUM, comm, rank.stream()), HCCL_SUCCESS);
  EXPECT_TRUE(equals_rounded(rank.download(dst, kCount), counting(kCount, ranks * (ranks - 1) / 2, ranks)));
  ASSERT_EQ(HcclReduceScatter(src, dst, kCount, type, HCCL_REDUCE_MAX, comm, rank.stream()), HCCL_SUCCESS);
  EXPECT_TRUE(equals_rounded(rank.download(dst, kCount), counting(kCount, ranks - 1 + kCount * rank.id())));
  const bool is_root = rank.id() == rank.count() - 1;
  ASSERT_EQ(
      HcclReduce(src, is_root ? dst : nullptr, kCount, type, HCCL_REDUCE_MIN, rank.count() - 1, comm, rank.stream()),
      HCCL_SUCCESS);
  EXPECT_TRUE(!is_root || equals_rounded(rank.download(dst, kCount), counting(kCount, 0)));
}

TEST(Hccl, ReducesEachType) {
  for (const int ranks : {1, 3, 8}) {
    run_on_ranks(ranks, [](Rank& rank) {
      expect_reductions<half>(rank, HCCL_DATA_TYPE_FP16);
      expect_reductions<bfloat16_t>(rank, HCCL_DATA_TYPE_BFP16);
      expect_reductions<float>(rank, HCCL_DATA_TYPE_FP32);
      expect_reductions<int32_t>(rank, HCCL_DATA_TYPE_INT32);
    });
  }
}

TEST(Hccl, MovesAnyType) {
  run_on_ranks(3, [](Rank& rank) {
    using Values = std::vector<int64_t>;
    const int64_t id = rank.id();
    HcclComm comm = rank.team().comm();
    int64_t* src = rank.device(Values{10 * id, 10 * id + 1, 10 * id + 2});
    auto* dst = rank.device<int64_t>(3);
    ASSERT_EQ(HcclAllGather(src, dst, 1, HCCL_DATA_TYPE_INT64, comm, rank.stream()), HCCL_SUCCESS);
    EXPECT_EQ(rank.download(dst, 3), (Values{0, 10, 20}));
    ASSERT_EQ(HcclAlltoAll(src, 4, HCCL_DATA_TYPE_INT16, dst, 4, HCCL_DATA_TYPE_INT16, comm, rank.stream()),
              HCCL_SUCCESS);
    EXPECT_EQ(rank.download(dst, 3), (Values{id, 10 + id, 20 + id}));
    ASSERT_EQ(HcclBroadcast(src, 3, HCCL_DATA_TYPE_FP64, 1, comm, rank.stream()), HCCL_SUCCESS);
    EXPECT_EQ(rank.download(src, 3), (Values{10, 11, 12}));
  });
}

TEST(Hccl, Scatters) {
  for (const int ranks : {1, 3, 64}) {
    run_on_ranks(ranks, [](Rank& rank) {
      constexpr size_t kCount = 50'001;  // two pieces among 64 ranks
      const int root = rank.count() / 2;
      float* src = rank.id() == root ? rank.device(counting(kCount * rank.count(), 0)) : nullptr;
      auto* dst = rank.device<float>(kCount);
      ASSERT_EQ(HcclScatter(src, dst, kCount, HCCL_DATA_TYPE_FP32, root, rank.team().comm(), rank.stream()),
                HCCL_SUCCESS);
      EXPECT_EQ(rank.download(dst, kCount), counting(kCount, static_cast<float>(kCount * rank.id())));
    });
  }
}

TEST(Hccl, PassesMessagesRoundARing) {
  run_on_ranks(3, [](Rank& rank) {
    HcclComm comm = rank.team().comm();
    const int before = (rank.id() + 2) % 3;
    for (const size_t count : {1, 2'500'001, 0, 77}) {
      float* own = rank.device(counting(count, static_cast<float>(rank.id())));
      auto* got = rank.device<float>(count);
      for (const bool sends : {rank.id() == 0, rank.id() != 0}) {
        ASSERT_EQ(sends ? HcclSend(own, count, HCCL_DATA_TYPE_FP32, (rank.id() + 1) % 3, comm, rank.stream())
                        : HcclRecv(got, count, HCCL_DATA_TYPE_FP32, before, comm, rank.stream()),
                  HCCL_SUCCESS);
      }
      EXPECT_EQ(rank.download(got, count), counting(count, static_cast<float>(before)));
    }
    EXPECT_EQ(HcclSend(rank.device<float>(1), 1, HCCL_DATA_TYPE_FP32, rank.id(), comm, rank.stream()), HCCL_E_PARA);
  });
}

TEST(Hccl, TakesTurnsAcrossStreamsAndLeavesTheWindowAlone) {
  run_on_ranks(2, [](Rank& rank) {
    constexpr size_t kCount = 1'200'001;  // several pieces
    rank.symmetric<char>(512 * rank.id());
    auto* values = rank.symmetric(std::vector<float>(kCount, 1));
    const ops::Stream other;
    for (aclrtStream stream : {rank.stream(), other.get(), rank.stream()}) {
      ASSERT_EQ(HcclAllReduce(values, values, kCount, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, rank.team().comm(), stream),
                HCCL_SUCCESS);
    }
    EXPECT_TRUE(is_close(rank.download(values, kCount), 8));
  });
}

TEST(Hccl, NamesWhatItRefuses) {
  run_on_ranks(1, [](Rank& rank) {
    auto* data = rank.device<int64_t>(4);
    int64_t on_host = 0;
    const auto sum = [&](void* dst, HcclDataType type, HcclReduceOp reduction = HCCL_REDUCE_SUM, int root = 0) {
      return HcclReduce(data, dst, 2, type, reduction, root, rank.team().comm(), rank.stream());
    };
    EXPECT_EQ(sum(data, HCCL_DATA_TYPE_INT64), HCCL_E_NOT_SUPPORT);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("but not INT64"));
    EXPECT_EQ(sum(data, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_PROD), HCCL_E_NOT_SUPPORT);
    EXPECT_EQ(sum(nullptr, HCCL_DATA_TYPE_FP32), HCCL_E_PTR);
    EXPECT_EQ(sum(&on_host, HCCL_DATA_TYPE_FP32), HCCL_E_PARA);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("is not device memory"));
    EXPECT_EQ(sum(data, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 5), HCCL_E_PARA);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("the root is 5, but there are 1 ranks"));
  });
}

}  // namespace
