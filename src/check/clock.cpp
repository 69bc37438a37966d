#include "check/clock.hpp"

#include <algorithm>

namespace tilepod::check {

const char* name_of(Lane lane) {
  static constexpr std::array<const char*, kLanes> kNames = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "S"};
  return kNames[lane];
}

void raise(LaneTimes& times, const LaneTimes& other) {
  const LaneTimes copy = other;  // tells the compiler that the two do not overlap
  for (int lane = 0; lane < kLanes; ++lane) times[lane] = std::max(times[lane], copy[lane]);
}

LaneTimes& Clock::row(Slot slot) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  return slots_[slot];
}

void Clock::join(const Clock& other) {
  if (other.slots_.size() > slots_.size()) slots_.resize(other.slots_.size());
  for (Slot slot = 0; slot < other.size(); ++slot) raise(slots_[slot], other.slots_[slot]);
}

void Past::add_to(Clock& clock) const {
  clock.join(*others);
  raise(clock.row(slot), own);
}

}  // namespace tilepod::check
