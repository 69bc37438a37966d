// Happens-before. Every block, stream, DMA queue and host has a slot, and counts its own time. A slot has a lane for
// each pipe, since a pipe's work may finish long after the core has issued later work.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "events/event.hpp"

namespace tilepod::check {

using events::Pipe;
using Time = std::uint32_t;
using Slot = std::uint32_t;

/// The scalar unit's writes to UB have a lane apart: pipes need a flag to see them, though they are issued later.
enum Lane : std::uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFix, kScalarToUb, kLanes };

constexpr Lane lane_of(Pipe pipe) { return pipe == Pipe::Fix ? kFix : static_cast<Lane>(pipe); }
/// False for PIPE_ALL, and for a number that names no pipe.
constexpr bool is_one_pipe(Pipe pipe) { return pipe < Pipe::All || pipe == Pipe::Fix; }
constexpr Lane lane_or_scalar(Pipe pipe) { return is_one_pipe(pipe) ? lane_of(pipe) : kScalar; }
constexpr Pipe pipe_of(Lane lane) {
  return lane == kFix ? Pipe::Fix : lane == kScalarToUb ? Pipe::S : static_cast<Pipe>(lane);
}
const char* name_of(Lane lane);

/// For each lane, the time up to which its work is known to have finished.
using LaneTimes = std::array<Time, kLanes>;
void raise(LaneTimes& times, const LaneTimes& other);

struct Stamp {
  Slot slot = 0;
  Lane lane = kScalar;
  Time time = 0;
};

class Clock {
 public:
  const LaneTimes& operator[](Slot slot) const { return slot < slots_.size() ? slots_[slot] : kNothing; }
  LaneTimes& row(Slot slot);
  Slot size() const { return static_cast<Slot>(slots_.size()); }
  void join(const Clock& other);

 private:
  static constexpr LaneTimes kNothing{};

  std::vector<LaneTimes> slots_;
};

/// All that is known to have happened before some point. Copies are cheap, because `others` is shared.
struct Past {
  std::shared_ptr<const Clock> others;
  Slot slot = 0;
  LaneTimes own{};

  bool knows(Stamp stamp) const { return (stamp.slot == slot ? own : (*others)[stamp.slot])[stamp.lane] >= stamp.time; }
  void add_to(Clock& clock) const;
};

/// What one learns by seeing that something has happened. Whoever knows `stamp` knows all of `past`.
struct Release {
  Stamp stamp;
  Past past;
};

}  // namespace tilepod::check
