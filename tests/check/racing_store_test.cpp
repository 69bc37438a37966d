// A wait begins while another core stores its word. The checker's verdict is the same however the two interleave.
#include <gtest/gtest.h>

#include "check/checker.hpp"

namespace tilepod::check {
namespace {

using namespace events;

constexpr ActorId kHost{0, 0, ActorKind::Host, 0};
constexpr ActorId kStream{0, 0, ActorKind::Stream, 0};
constexpr ActorId kSender{0, 0, ActorKind::Vector, 0};
constexpr ActorId kWaiter{0, 0, ActorKind::Vector, 1};
constexpr std::uint32_t kBuffer = 1;
constexpr std::int64_t kRowBytes = 256;
constexpr std::int32_t kCleared = 0, kStored = 5;

Access row(Use use, std::int64_t index) { return {use, Space::Global, kBuffer, index * kRowBytes, kRowBytes, 1, 0}; }

/// Whether the wait's first look sees the store, and whether the checker hears of the store first.
class RacingStore : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  /// The sender stores row 1 and then row 0. The waiter loads row 1 once the first word of row 0 is not `marker`.
  std::vector<Fault> faults_with(std::int32_t marker) {
    const auto [sees_store, store_is_told_first] = GetParam();
    const auto reading = [marker](SignalOp op, std::int32_t value) {
      return Signal{op, kBuffer, 0, marker, value, value, isa::Comparison::Ne};
    };
    const Step store{Pipe::Mte3, kRowBytes};
    const std::vector<Event> stores{
        Call("TSTORE", &kSender), store, row(Use::Write, 1), Barrier{Pipe::Mte3, Origin::Program},
        Call("TSTORE", &kStream), store, row(Use::Write, 0)};
    launch();
    if (store_is_told_first) tell(kSender, stores);
    tell(kWaiter, {Call("TWAIT", &kWaiter), reading(SignalOp::Awaited, sees_store ? kStored : kCleared)});
    if (!store_is_told_first) tell(kSender, stores);
    tell(kWaiter, {Turn{1}, reading(SignalOp::Satisfied, kStored), Call("TLOAD", &kHost), Step{Pipe::Mte2, kRowBytes},
                   row(Use::Read, 1)});
    std::vector<Fault> faults;
    for (const report::Finding& finding : checker_.take_findings()) faults.push_back(finding.kind);
    return faults;
  }

 private:
  void tell(ActorId actor, const std::vector<Event>& batch) { checker_.receive(actor, batch); }

  void launch() {
    tell(kHost, {events::Allocation{false, kBuffer, 2 * kRowBytes, fabric::BufferKind::Device, 0, 0},
                 Access{Use::Write, Space::Global, kBuffer, 0, 2 * kRowBytes, 1, 0, 0, Role::Operand, true, kCleared},
                 Task{TaskPhase::Queued, kStream, 1}});
    tell(kStream, {Turn{0}, Task{TaskPhase::Started, kStream, 1}, Launch{}});
    tell(kSender, {Block{true, kStream, 1, 0, 0}});
    tell(kWaiter, {Block{true, kStream, 1, 1, 0}});
  }

  Checker checker_{[](std::uint64_t site) { return report::SourceLine{std::to_string(site)}; }};
};

TEST_P(RacingStore, OrdersTheDataIfOnlyItCanEndTheWait) { EXPECT_EQ(faults_with(kCleared), std::vector<Fault>()); }

TEST_P(RacingStore, OrdersNothingIfTheOldValueEndsTheWaitToo) { EXPECT_EQ(faults_with(-1), std::vector{Fault::Race}); }

INSTANTIATE_TEST_SUITE_P(Interleavings, RacingStore, testing::Combine(testing::Bool(), testing::Bool()));

}  // namespace
}  // namespace tilepod::check
