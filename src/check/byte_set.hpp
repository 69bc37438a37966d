// Any set of bytes, as ranges.
#pragma once

#include <map>
#include <vector>

#include "check/extent.hpp"

namespace tilepod::check {

class ByteSet {
 public:
  void add(Range range);
  void add(const Extent& extent);
  void remove(Range range);
  bool holds(Range range) const;
  /// The parts of `extent` that are not in the set, counted along its runs as if they had no gaps.
  std::vector<Range> missing_from(const Extent& extent) const;

 private:
  std::map<std::int64_t, std::int64_t> ends_;  // by begin; no two touch
};

}  // namespace tilepod::check
