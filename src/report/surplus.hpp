// A barrier or a flag that a run did not need, or needed only a part of.
#pragma once

#include <optional>

#include "events/spelling.hpp"
#include "report/finding.hpp"

namespace tilepod::report {

struct Surplus {
  std::vector<SourceLine> lines;  // which go together
  std::string what = {};
  std::string enough = {};  // empty if nothing need take its place
  bool is_flag = false;
  std::vector<std::uint64_t> sites = {};
  std::vector<std::pair<isa::Pipe, isa::Pipe>> replacement = {};  // flags, or barriers where the two are the same
  /// For the kernel that gains most. Nothing if it has not been worked out.
  std::optional<double> saving = {};  // in nanoseconds
  std::string kernel = {};
  double share = 0;  // of that kernel's time

  const char* kind() const { return !enough.empty() ? "wide-barrier" : is_flag ? "needless-flag" : "needless-barrier"; }
  std::string message() const;
};

}  // namespace tilepod::report
