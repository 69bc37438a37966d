#include "check/tile_buffers.hpp"

namespace tilepod::check {

void TileBuffers::access(const Timeline& core, Space space, const Touch& touch, Findings& findings) {
  const Action& action = *touch.action;
  std::vector<KeptTouch>& in_flight = in_flight_[static_cast<int>(space)];
  std::erase_if(in_flight, [&](const KeptTouch& old) {
    if (core.knows(old.action->stamp)) return true;
    if (!old.extent.overlap(touch.extent)) return false;
    const bool is_ordered = action.past.knows(old.action->stamp);
    const bool conflicts = old.conflicts_with(touch) && !action.is_in_call_of(*old.action);
    const Touch earlier = old.touch();
    if (const auto verdict = conflicts && !is_ordered ? judge_hazard(earlier, touch) : std::nullopt) {
      findings.add(*verdict, action, old.action.get(), [&] { return word_hazard(earlier, touch, name_of(space)); });
    }
    // Whoever waits for this access has then waited for the old one too.
    const bool follows = is_ordered || old.action->stamp.lane == action.stamp.lane;
    return follows && old.is_covered_by(touch);
  });
  // The scalar unit has the value before it goes on.
  if (action.stamp.lane == kScalar) return;
  if (action.stamp.lane == kScalarToUb && !in_flight.empty() && in_flight.back().absorb(touch)) return;
  if (in_flight.size() == kMaxInFlight) in_flight.erase(in_flight.begin());
  in_flight.push_back({touch.action, touch.extent, touch.use});
}

}  // namespace tilepod::check
