#include "check/overruns.hpp"

#include <fmt/core.h>

namespace tilepod::check {

void Overruns::note(const Loss& loss) {
  constexpr std::size_t kMostLosses = 64;
  if (losses_.size() == kMostLosses) losses_.erase(losses_.begin());
  losses_.push_back(loss);
}

void Overruns::access(const Touch& touch, Findings& findings) {
  std::erase_if(losses_, [&](const Loss& loss) {
    const ActionPtr& cause = loss.cause;
    const std::optional<Range> lost = loss.bytes.overlap(touch.extent);
    if (!lost || touch.action->is_in_call_of(*cause)) return false;
    if (touch.use != Use::Read) return true;
    findings.add({Fault::Misuse}, *cause, touch.action.get(), [&] {
      const std::vector<Side> sides{{cause, "writes " + loss.bytes.text()}, {touch.action, touch.describe()}};
      if (loss.is_borrowed) {
        return Wording{fmt::format("{} takes {} of UB for its staging buffer, and {} still needs them", op_of(*cause),
                                   Extent(*lost).text(), op_of(*touch.action)),
                       "move the buffer to a free part of UB with aclshmemx_set_mte_config", sides};
      }
      return Wording{
          fmt::format("the tile for scratch of {} is too small, so the 910 overwrites {} of UB behind it, "
                      "and {} still needs them",
                      op_of(*cause), Extent(*lost).text(), op_of(*touch.action)),
          fmt::format("make the tile reach to byte {} of UB, or leave that room free", loss.bytes.span().end), sides};
    });
    return true;
  });
}

}  // namespace tilepod::check
