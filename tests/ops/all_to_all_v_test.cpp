#include "tilepod/ops/all_to_all_v.hpp"

#include "support.hpp"

namespace {

int64_t count_between(int sender, int receiver, int64_t unit) { return (sender * 5 + receiver * 3 + 1) % 4 * unit; }
int32_t element(int sender, int receiver, int64_t index) {
  return static_cast<int32_t>(index * 64 + int64_t{sender} * 8 + receiver);
}

/// The shares lie in the reverse order of the ranks, with a gap of one element that must stay as it is.
struct Exchange {
  Exchange(const ops::Team& team, int64_t unit) {
    const int own = team.rank();
    for (ops::Shares* shares : {&sent, &received}) shares->counts = shares->offsets = std::vector<int64_t>(team.size());
    for (int peer = team.size() - 1; peer >= 0; --peer) {
      sent.offsets[peer] = static_cast<int64_t>(source.size());
      received.offsets[peer] = static_cast<int64_t>(expected.size());
      for (int64_t& at = sent.counts[peer]; at < count_between(own, peer, unit); ++at)
        source.push_back(element(own, peer, at));
      for (int64_t& at = received.counts[peer]; at < count_between(peer, own, unit); ++at)
        expected.push_back(element(peer, own, at));
      source.push_back(-2);
      expected.push_back(-1);
    }
  }

  ops::Shares sent;
  ops::Shares received;
  std::vector<int32_t> source;
  std::vector<int32_t> expected;
};

TEST(AllToAllV, MovesUnevenSharesFromAnywhere) {
  for (const int ranks : {1, 2, 3, 8}) {
    run_on_ranks(ranks, [ranks](Rank& rank) {
      // The last passes through the window in several rounds.
      for (const int64_t unit : {0, 1, 1001, 400'000 / ranks}) {
        const Exchange exchange(rank.team(), unit);
        auto* in_window = rank.symmetric<int32_t>((3 * unit + 2) * ranks);
        rank.upload(in_window + rank.id(), exchange.source);
        // Each rank chooses its memory and its blocks by itself.
        for (const int turn : {0, 1}) {
          const int32_t* src = (rank.id() + turn) % 2 == 0 ? in_window + rank.id() : rank.device(exchange.source);
          int32_t* dst = rank.device(std::vector<int32_t>(exchange.expected.size(), -1));
          ops::all_to_all_v(rank.team(), src, exchange.sent, dst, exchange.received, turn * (1 + rank.id()));
          EXPECT_TRUE(rank.download(dst, exchange.expected.size()) == exchange.expected) << "unit " << unit;
        }
      }
    });
  }
}

TEST(AllToAllV, IsWhatHcclRuns) {
  run_on_ranks(3, [](Rank& rank) {
    const Exchange exchange(rank.team(), 1001);
    const auto& [sent, received, source, expected] = exchange;
    int32_t* dst = rank.device(std::vector<int32_t>(expected.size(), -1));
    const int32_t* src = rank.device(source);
    const auto call = [&](const int64_t* counts) {
      return HcclAlltoAllV(src, counts, exchange.sent.offsets.data(), HCCL_DATA_TYPE_INT32, dst,
                           exchange.received.counts.data(), exchange.received.offsets.data(), HCCL_DATA_TYPE_INT32,
                           rank.team().comm(), rank.stream());
    };
    EXPECT_EQ(call(sent.counts.data()), HCCL_SUCCESS);
    EXPECT_EQ(rank.download(dst, expected.size()), expected);
  });
}

TEST(AllToAllV, NamesBadArguments) {
  run_on_ranks(2, [](Rank& rank) {
    auto* data = rank.device<float>(64);
    const auto call = [&](const ops::Shares& sent, int dst, const ops::Shares& received) {
      ops::all_to_all_v(rank.team(), data, sent, data + dst, received);
    };
    EXPECT_REFUSED(call({{1}}, 32, {{1, 1}}), "the source has 1 counts and 0 offsets, but there are 2 ranks");
    EXPECT_REFUSED(call({{1, 1}}, 32, {{1, -1}}), "the destination has the count -1 and the offset 1 for rank 1");
    EXPECT_REFUSED(call({{2, 2}}, 32, {{2, 2}, {0, 1}}), "from rank 0 overlaps what comes from rank 1");
    EXPECT_REFUSED(call({{2, 2}}, 3, {{2, 2}}), "from rank 0 overlaps what goes to rank 1");
  });
}

TEST(FaultsOfAllToAllV, CountsMustMatch) {
  const auto exchange = [](Rank& rank) {
    const ops::Shares shares{{2, 2 + rank.id()}};
    ops::all_to_all_v(rank.team(), rank.device(std::vector<float>(8)), {{2, 3}}, rank.device<float>(8), shares);
  };
  EXPECT_THAT(failures_of([&] { run_on_ranks(2, exchange); }),
              testing::HasSubstr("rank 0 sends 3 elements to rank 1, which receives 2 from it"));
}

}  // namespace
