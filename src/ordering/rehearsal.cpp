#include "ordering/rehearsal.hpp"

#include <algorithm>

namespace tilepod::ordering {
namespace {

using check::kLanes;
using check::kScalar;
using check::kScalarToUb;

// Rough times, in nanoseconds.
constexpr double kIssue = 4;
constexpr double kFlag = 15;
constexpr std::array<double, kLanes> kLatencies = {0, 20, 20, 30, 400, 300, 200, 0};

/// The order that flags and barriers give, as in check::Timeline, and when each pipe is free.
class Pipes {
 public:
  Index known(Lane on, Lane of) const { return std::max(lanes_[on].known[of], lanes_[kScalar].known[of]); }

  void work(Lane lane, double nanoseconds) {
    State& pipe = issue_to(lane);
    pipe.free_at += nanoseconds;
    pipe.done_at = std::max(pipe.done_at, pipe.free_at + kLatencies[lane]);
  }

  /// `before` is the index of the next item.
  void pass(const Sync& sync, Index before) {
    const Index last = before - 1;
    State& pipe = issue_to(sync.kind == Kind::Wait ? sync.destination : sync.lane);
    if (sync.kind == Kind::Set) {
      std::vector<State>& sets = sets_of(sync);
      faults_ += sets.empty() ? 0 : 1;
      sets.push_back({pipe.known, 0, std::max(pipe.free_at, pipe.done_at) + kFlag});
      sets.back().known[sync.lane == kScalar ? kScalarToUb : sync.lane] = last;
    } else if (sync.kind == Kind::Wait) {
      std::vector<State>& sets = sets_of(sync);
      if (sets.empty()) return void(++faults_);
      std::ranges::transform(pipe.known, sets.front().known, pipe.known.begin(), std::ranges::max);
      pipe.free_at = std::max(pipe.free_at, sets.front().done_at);
      sets.erase(sets.begin(), sets.size() > kMostSetsAhead ? sets.end() - 1 : sets.begin() + 1);
    } else if (sync.kind == Kind::Barrier) {
      pipe.known[sync.lane] = last;
      pipe.free_at = std::max(pipe.free_at, pipe.done_at);
    } else if (sync.kind == Kind::FullBarrier) {
      pipe.known.fill(last);
      pipe.free_at = end() + kFlag;
    } else {
      pipe.known[kScalarToUb] = last;
    }
  }

  double end() const {
    double latest = 0;
    for (const State& pipe : lanes_) latest = std::max({latest, pipe.free_at, pipe.done_at});
    return latest;
  }

  std::size_t faults(bool has_ended) const {
    return faults_ + (has_ended ? std::ranges::count(sets_, false, &std::vector<State>::empty) : 0);
  }

 private:
  static constexpr std::size_t kIds = 9;
  static constexpr std::size_t kMostSetsAhead = 64;

  struct State {
    LaneIndices known{};
    double free_at = 0;
    double done_at = 0;
  };

  State& issue_to(Lane lane) {
    lanes_[lane].free_at = std::max(lanes_[lane].free_at, lanes_[kScalar].free_at += kIssue);
    return lanes_[lane];
  }

  std::vector<State>& sets_of(const Sync& flag) {
    return sets_[(flag.lane * kLanes + flag.destination) * kIds + flag.id];
  }

  std::array<State, kLanes> lanes_;
  std::array<std::vector<State>, kIds * kLanes * kLanes> sets_;
  std::size_t faults_ = 0;
};

bool report_gaps(const Pipes& pipes, const Item& item, Index index, const std::function<bool(const Gap&)>& on_gap) {
  for (const bool is_owed : {false, true}) {
    const LaneIndices& wanted = is_owed ? item.owes : item.needs;
    for (int number = check::kVector; number < kLanes; ++number) {
      const auto lane = static_cast<Lane>(number);
      if (wanted[lane] == 0 || (lane == kScalarToUb && item.lane == kScalar)) continue;
      const Index known = pipes.known(item.lane, lane);
      if (wanted[lane] > known && !on_gap({index, lane, wanted[lane], known, is_owed})) return false;
    }
  }
  return true;
}

}  // namespace

Outcome rehearse(const Trace& trace, const Changes& changes, const std::function<bool(const Gap&)>& on_gap) {
  Pipes pipes;
  auto next = changes.insertions.begin();
  for (Index index = 1;; ++index) {
    for (; next != changes.insertions.end() && next->before == index; ++next) pipes.pass(next->sync, index);
    if (index > trace.items.size()) break;
    const Item& item = trace.at(index);
    if (item.kind == Kind::Work) {
      if (!report_gaps(pipes, item, index, on_gap)) break;
      pipes.work(item.lane, item.nanoseconds);
    } else if (item.is_sync() && (changes.removed_stacks == nullptr || !(*changes.removed_stacks)[item.stack])) {
      pipes.pass(item, index);
    }
  }
  return {pipes.faults(trace.is_whole), pipes.end()};
}

}  // namespace tilepod::ordering
