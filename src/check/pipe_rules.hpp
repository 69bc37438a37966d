// Two unordered accesses of one core to the same bytes: whether the chip minds, and how to say so.
#pragma once

#include "check/findings.hpp"
#include "check/shadow.hpp"

namespace tilepod::check {

struct Touch {
  const ActionPtr& action;
  const Extent& extent;
  Use use;

  /// "writes bytes 0 to 63".
  std::string describe() const;
};

/// An access to a core's buffer, kept for later ones to be held against.
struct KeptTouch {
  ActionPtr action;
  Extent extent;
  Use use;

  Touch touch() const { return {action, extent, use}; }
  bool conflicts_with(const Touch& later) const { return use != Use::Read || later.use != Use::Read; }
  /// Whether all that conflicts with this also conflicts with `later`.
  bool is_covered_by(const Touch& later) const {
    return (later.use != Use::Read || use == Use::Read) && later.extent.covers(extent);
  }
  /// Takes in the same action's next access, if that goes on where this one ends.
  bool absorb(const Touch& next) {
    const bool continues = action == next.action && use == next.use && extent.runs() == 1 && next.extent.runs() == 1 &&
                           extent.span().end == next.extent.span().begin;
    if (continues) extent = Extent(Range{extent.span().begin, next.extent.span().end});
    return continues;
  }
};

/// No queue on the chip is this deep, so older work has finished.
inline constexpr std::size_t kMaxInFlight = 256;

struct PipeAccess {
  Lane lane;
  Extent extent;
  Use use;
};

/// Nothing if the hardware keeps the two in order by itself.
std::optional<Verdict> judge_hazard(const PipeAccess& earlier, const PipeAccess& later, bool is_on_a5);
std::optional<Verdict> judge_hazard(const Touch& earlier, const Touch& later);
/// `place` completes "bytes 0 to 63 of".
Wording word_hazard(const Touch& earlier, const Touch& later, const std::string& place);

const char* verb_of(Use use);
std::string_view op_of(const Action& action);

}  // namespace tilepod::check
