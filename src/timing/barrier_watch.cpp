#include "timing/barrier_watch.hpp"

namespace tilepod::timing {
namespace {

bool may_conflict(const events::Access& a, const events::Access& b) {
  const auto end = [](const events::Access& access) {
    return access.offset + (access.runs - 1) * access.pitch + access.run_bytes;
  };
  const bool commute = a.use == b.use && a.use != events::Use::Write;
  return !commute && a.space == b.space && a.buffer == b.buffer && a.offset < end(b) && b.offset < end(a);
}

}  // namespace

void BarrierWatch::note_access(const events::Access& access) {
  constexpr std::size_t kMostAccesses = 16;
  current_.is_opaque = current_.is_opaque || current_.accesses.size() == kMostAccesses;
  if (!current_.is_opaque) current_.accesses.push_back(access);
}

bool BarrierWatch::stretches_conflict() const {
  return std::ranges::any_of(before_.accesses, [this](const events::Access& earlier) {
    return std::ranges::any_of(current_.accesses,
                               [&](const events::Access& later) { return may_conflict(earlier, later); });
  });
}

void BarrierWatch::note_barrier(std::vector<Op>& ops, std::size_t barrier) {
  if (current_.accesses.empty() && !current_.is_opaque) return;
  if (last_barrier_ < ops.size() && !before_.is_opaque && !current_.is_opaque && !stretches_conflict() &&
      ops[last_barrier_].kind == OpKind::Barrier) {
    ops[last_barrier_].traits |= kOrdersNothing;
  }
  std::swap(before_, current_);
  current_.accesses.clear();
  current_.is_opaque = false;
  last_barrier_ = barrier < ops.size() ? barrier : SIZE_MAX;
}

}  // namespace tilepod::timing
