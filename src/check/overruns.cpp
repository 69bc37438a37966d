#include "check/overruns.hpp"

#include <fmt/core.h>

namespace tilepod::check {

void Overruns::note(const ActionPtr& action, const Extent& lost) {
  constexpr std::size_t kMostLosses = 64;
  if (losses_.size() == kMostLosses) losses_.erase(losses_.begin());
  losses_.emplace_back(action, lost);
}

void Overruns::access(const Touch& touch, Findings& findings) {
  std::erase_if(losses_, [&](const auto& loss) {
    const ActionPtr& cause = loss.first;
    const std::optional<Range> lost = loss.second.overlap(touch.extent);
    if (!lost || touch.action->is_in_call_of(*cause)) return false;
    if (touch.use != Use::Read) return true;
    findings.add({Fault::Misuse}, *cause, touch.action.get(), [&] {
      return Wording{
          fmt::format("the tile for scratch of {} is too small, so the 910 overwrites {} of UB behind it, "
                      "and {} still needs them",
                      op_of(*cause), Extent(*lost).text(), op_of(*touch.action)),
          fmt::format("make the tile reach to byte {} of UB, or leave that room free", loss.second.span().end),
          {{cause, "writes " + loss.second.text()}, {touch.action, touch.describe()}}};
    });
    return true;
  });
}

}  // namespace tilepod::check
