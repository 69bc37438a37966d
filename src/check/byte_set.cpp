#include "check/byte_set.hpp"

#include <algorithm>

namespace tilepod::check {

void ByteSet::add(Range range) {
  auto next = ends_.upper_bound(range.begin);
  const bool extends = next != ends_.begin() && std::prev(next)->second >= range.begin;
  std::int64_t& end = (extends ? std::prev(next) : ends_.emplace_hint(next, range.begin, range.end))->second;
  for (end = std::max(end, range.end); next != ends_.end() && next->first <= end; next = ends_.erase(next)) {
    end = std::max(end, next->second);
  }
}

void ByteSet::add(const Extent& extent) {
  if (holds(extent.span())) return;
  for (std::int64_t index = 0; index < extent.runs(); ++index) add(extent.run(index));
}

void ByteSet::remove(Range range) {
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second > range.begin) --next;
  while (next != ends_.end() && next->first < range.end) {
    const Range held{next->first, next->second};
    next = ends_.erase(next);
    if (held.begin < range.begin) ends_.emplace(held.begin, range.begin);
    if (held.end > range.end) ends_.emplace(range.end, held.end);
  }
}

bool ByteSet::holds(Range range) const {
  const auto next = ends_.upper_bound(range.begin);
  return next != ends_.begin() && std::prev(next)->second >= range.end;
}

std::vector<Range> ByteSet::missing_from(const Extent& extent) const {
  std::vector<Range> missing;
  if (holds(extent.span())) return missing;
  for (std::int64_t index = 0; index < extent.runs(); ++index) {
    const Range run = extent.run(index);
    const std::int64_t shift = index * run.size() - run.begin;
    auto next = ends_.upper_bound(run.begin);
    std::int64_t at = next != ends_.begin() ? std::max(run.begin, std::prev(next)->second) : run.begin;
    while (at < run.end) {
      const std::int64_t gap_end = next != ends_.end() ? std::min(run.end, next->first) : run.end;
      if (!missing.empty() && missing.back().end == at + shift) {
        missing.back().end = gap_end + shift;
      } else {
        missing.push_back({at + shift, gap_end + shift});
      }
      at = next != ends_.end() ? (next++)->second : run.end;
    }
  }
  return missing;
}

}  // namespace tilepod::check
