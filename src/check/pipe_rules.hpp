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

/// Nothing if the hardware keeps the two in order by itself.
std::optional<Verdict> judge_hazard(const Touch& earlier, const Touch& later);
/// `place` completes "bytes 0 to 63 of".
Wording word_hazard(const Touch& earlier, const Touch& later, const std::string& place);

const char* verb_of(Use use);
std::string_view op_of(const Action& action);

}  // namespace tilepod::check
