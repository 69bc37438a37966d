// The board of turns, as read by a process that has no part in a round.
#include <gtest/gtest.h>

#include <memory>
#include <thread>

#include "events/channel.hpp"

namespace tilepod::events {
namespace {

TEST(TurnBoard, GivesATurnItsOwnGrantWhileRoundsGoBy) {
  constexpr std::int64_t kTurns = 3'000'000, kTurnsInRound = 3;
  const auto turns = std::make_unique<TurnBoard>();
  const auto open_round = [&turns](std::int64_t first) {
    for (std::int64_t place = 0; place < kTurnsInRound; ++place) turns->grants[place].nanoseconds = first + place;
    turns->round_start = first;
    turns->granted += kTurnsInRound;
  };
  EXPECT_FALSE(turns->open_turn());

  open_round(0);
  const std::jthread ranks([&] {
    while (turns->current < kTurns) {
      if (++turns->current == turns->granted) open_round(static_cast<std::int64_t>(turns->granted));
    }
  });
  for (std::uint64_t seen = 0; seen < kTurns;) {
    const auto turn = turns->open_turn();
    if (!turn) continue;
    seen = turn->number;
    ASSERT_EQ(turn->grant.nanoseconds, seen);
  }
}

}  // namespace
}  // namespace tilepod::events
