// What one block, stream, DMA queue or host knows, pipe by pipe, and the actions that it takes.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "check/clock.hpp"
#include "events/spelling.hpp"

namespace tilepod::check {

struct Identity {
  int rank = 0;
  int block = -1;
  std::string name;  // "block 3 of gemm", "host"
  events::ActorKind kind = events::ActorKind::Host;
  bool is_dma = false;
  bool is_on_a5 = false;
  events::Spelling spelling = {};
  /// The calls on the host that have launched its kernel, the innermost first.
  std::shared_ptr<const std::vector<events::LaunchSite>> launch_sites = {};

  std::uint32_t stream = 0;

  bool is_core() const { return events::is_core(kind); }
};

/// A step of an instruction or of a host's call. Its accesses are ordered after `past`, and with nothing else.
struct Action : Release {
  std::shared_ptr<const Identity> who;
  events::Call call{"", nullptr};
  std::uint64_t call_number = 0;  // steps of one call share it; 0 for plain loads and stores
  /// The last wait that passed on an old value, if one did.
  std::shared_ptr<const Action> idle_wait;
  /// Its pipe may still be busy with another call's work.
  bool may_overtake = false;

  /// Sorts the sides of a finding alike, whichever of them came first.
  auto sort_key() const { return std::tuple(call.site, who->rank, who->block); }
  bool is_in_call_of(const Action& other) const {
    return call_number != 0 && call_number == other.call_number && stamp.slot == other.stamp.slot;
  }
};
using ActionPtr = std::shared_ptr<const Action>;

/// Slots are used again, so that clocks stay short. The new user starts after the last one's end, so no race is hidden.
class SlotPool {
 public:
  struct Lease {
    Slot slot;
    Time start;
  };

  /// `device` keeps ranks from taking each other's slots.
  Lease take(int device, const Past* known);
  void give_back(int device, Lease lease);

 private:
  /// Beyond this, the oldest idle slot is taken, and its last user wrongly counts as earlier.
  static constexpr std::size_t kMaxIdleSlots = 256;

  std::map<int, std::deque<Lease>> idle_;
  Slot next_ = 0;
};

class Timeline {
 public:
  /// Starts after `start`, if given.
  Timeline(SlotPool::Lease lease, std::shared_ptr<const Identity> who, const Past* start);

  const std::shared_ptr<const Identity>& who() const { return who_; }
  Slot slot() const { return slot_; }
  Time now() const { return now_; }
  const events::Call& call() const { return call_; }
  std::uint64_t call_number() const { return call_number_; }
  void begin_call(const events::Call& call);

  /// What work that is issued to `lane` now comes after.
  Past past_of(Lane lane) const;
  /// What the scalar unit comes after. It holds until the timeline changes.
  struct Knowledge {
    Slot slot;
    const LaneTimes& own;
    const Clock& others;

    bool covers(Stamp stamp) const {
      if (stamp.slot != slot) return others[stamp.slot][stamp.lane] >= stamp.time;
      return stamp.lane == kScalar || own[stamp.lane] >= stamp.time;
    }
  };
  Knowledge knowledge() const { return {slot_, lanes_[kScalar], *others_on(kScalar)}; }
  bool knows(Stamp stamp) const { return knowledge().covers(stamp); }
  /// A step of the current call.
  ActionPtr act(Lane lane);
  /// A plain load or store. Those between two other events share a time.
  ActionPtr act_at(const events::Call& place, Lane lane) const;
  /// Everything so far, on the scalar unit or on one pipe.
  Release release(Lane lane = kScalar);

  /// Whether it learnt anything.
  bool acquire(const Release& release);
  bool acquire(const Clock& clock);
  /// Only work on `lane` from now on, and whatever follows that, comes after `clock`.
  void acquire_on(Lane lane, const Clock& clock);
  const ActionPtr& idle_wait() const { return idle_wait_; }
  void note_idle_wait(ActionPtr wait) { idle_wait_ = std::move(wait); }

  /// The two halves of a flag: its set takes `finished_on`, and its wait passes that to `order`.
  LaneTimes finished_on(Lane source);
  void order(Lane destination, const LaneTimes& finished) { raise(lanes_[destination], finished); }
  void drain(Lane lane) { order(lane, finished_on(lane)); }
  void drain_all();
  void publish_ub_writes();

 private:
  /// What a pipe has learnt by itself, up to a time.
  struct PipeNews {
    Lane lane;
    Time time;
    Clock clock;
  };
  /// `others_` with the news that has reached one lane, kept until either changes.
  struct Merged {
    std::shared_ptr<const Clock> base;
    std::uint64_t news = 0;
    std::shared_ptr<const Clock> clock;
  };

  const std::shared_ptr<const Clock>& others_on(Lane lane) const;
  Time tick();
  void learn(std::shared_ptr<const Clock> others);

  std::shared_ptr<const Identity> who_;
  Slot slot_;
  Time now_;
  std::shared_ptr<const Clock> others_;
  /// What each pipe has waited for. All of them also come after what the scalar unit has waited for.
  std::array<LaneTimes, kLanes> lanes_{};
  std::vector<PipeNews> pipe_news_;
  mutable std::vector<Merged> merged_;  // by lane
  events::Call call_{"", nullptr};
  std::uint64_t call_number_ = 0;
  ActionPtr idle_wait_;
  LaneTimes latest_steps_{};
  LaneTimes steps_before_call_{};
};

}  // namespace tilepod::check
