#include "check/shared_buffers.hpp"

#include <fmt/core.h>

namespace tilepod::check {
namespace {

constexpr std::size_t kMaxSharedAccesses = 256;

Wording word_shared_race(int owner, const Touch& writer, const Touch& other) {
  const std::string buffer = owner == isa::kCubeCore
                                 ? "the cube core's L1"
                                 : fmt::format("the UB of vector core {}", owner - isa::kFirstVectorCore);
  return {fmt::format("{} {} {} of {} while {} {} them, and nothing orders the two", op_of(*writer.action),
                      verb_of(writer.use), Extent(*writer.extent.overlap(other.extent)).text(), buffer,
                      op_of(*other.action), verb_of(other.use)),
          "pass the tile through a TPipe, and free it after its last use; or put set_intra_block on the first's pipe "
          "after it, and wait_intra_block on the second's before it",
          {{writer.action, writer.describe()}, {other.action, other.describe()}}};
}

}  // namespace

void SharedBuffers::access(int owner, bool is_own, const Touch& touch, Findings& findings) {
  Buffer& buffer = buffers_.at(owner);
  const Action& action = *touch.action;
  if (!is_own && touch.use != Use::Read) buffer.written_by_others.push_back(touch.extent);
  std::erase_if(buffer.accesses, [&](const KeptTouch& old) {
    if (!old.extent.overlap(touch.extent)) return false;
    const bool is_one_core = old.action->who == action.who;
    const bool is_ordered = action.past.knows(old.action->stamp);
    if (!is_one_core && !is_ordered && old.conflicts_with(touch)) {
      const Touch earlier = old.touch();
      const bool is_writer = touch.use != Use::Read;
      findings.add({Fault::Race}, action, old.action.get(),
                   [&] { return word_shared_race(owner, is_writer ? touch : earlier, is_writer ? earlier : touch); });
    }
    const bool follows = is_ordered || (is_one_core && old.action->stamp.lane == action.stamp.lane);
    return follows && old.is_covered_by(touch);
  });
  if (!buffer.accesses.empty() && buffer.accesses.back().absorb(touch)) return;
  if (buffer.accesses.size() == kMaxSharedAccesses) buffer.accesses.erase(buffer.accesses.begin());
  buffer.accesses.push_back({touch.action, touch.extent, touch.use});
}

}  // namespace tilepod::check
