// Tiles for scratch that are too small. That is a bug only if the kernel still needs what lay behind them.
#pragma once

#include "check/pipe_rules.hpp"

namespace tilepod::check {

class Overruns {
 public:
  /// `lost` held data.
  void note(const ActionPtr& action, const Extent& lost);
  /// For every later access to UB.
  void access(const Touch& touch, Findings& findings);

 private:
  std::vector<std::pair<ActionPtr, Extent>> losses_;
};

}  // namespace tilepod::check
