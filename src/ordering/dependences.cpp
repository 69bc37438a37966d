#include "ordering/dependences.hpp"

namespace tilepod::ordering {

using events::Use;

void Dependences::add(const Access& access, bool is_on_a5, LaneIndices& needs) {
  const auto meet = [&](std::deque<Access>& earlier) {
    std::erase_if(earlier, [&](const Access& old) {
      if (!old.extent.overlap(access.extent)) return false;
      const bool commute = old.use == Use::AtomicAdd && access.use == Use::AtomicAdd;
      const bool is_one_call = old.call != 0 && old.call == access.call;
      if (!commute && !is_one_call && old.item != access.item && judge_hazard(old, access, is_on_a5))
        needs[old.lane] = std::max(needs[old.lane], old.item);
      const bool conflicts_as_widely = access.use == Use::Write || access.use == old.use;
      return old.lane == access.lane && conflicts_as_widely && access.extent.covers(old.extent);
    });
  };
  meet(writes_);
  if (access.use != Use::Read) meet(reads_);
  // The scalar unit has its value before it goes on.
  if (access.lane == check::kScalar) return;
  std::deque<Access>& alike = access.use == Use::Read ? reads_ : writes_;
  if (access.use == Use::Read)
    std::erase_if(alike, [&](const Access& old) { return old.lane == access.lane && old.extent == access.extent; });
  if (alike.size() == check::kMaxInFlight) alike.pop_front();
  alike.push_back(access);
}

}  // namespace tilepod::ordering
