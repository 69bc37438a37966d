#include "check/garbage_map.hpp"

#include <algorithm>

namespace tilepod::check {

void GarbageMap::spoil(std::span<const Range> pieces, const OriginPtr& origin) {
  for (const Range piece : pieces) {
    data_.remove(piece);
    auto next = origins_.lower_bound(piece.begin);
    if (next != origins_.begin() && std::prev(next)->second.end > piece.begin) --next;
    while (next != origins_.end() && next->first < piece.end) {
      const auto [begin, old] = *next;
      next = origins_.erase(next);
      if (begin < piece.begin) origins_.emplace(begin, Stretch{piece.begin, old.origin});
      if (old.end > piece.end) origins_.emplace(piece.end, old);
    }
    if (origin) origins_.emplace(piece.begin, Stretch{piece.end, origin});
  }
}

OriginPtr GarbageMap::origin_at(std::int64_t offset) const {
  const auto after = origins_.upper_bound(offset);
  return after != origins_.begin() && std::prev(after)->second.end > offset ? std::prev(after)->second.origin : nullptr;
}

std::optional<std::pair<Range, OriginPtr>> GarbageMap::written_garbage_in(const Extent& extent) const {
  auto next = origins_.upper_bound(extent.span().begin);
  if (next != origins_.begin()) --next;
  for (; next != origins_.end() && next->first < extent.span().end; ++next) {
    const Extent stretch(Range{next->first, next->second.end});
    for (const Range piece : pieces_of(stretch, data_.missing_from(stretch))) {
      if (const auto shared = extent.overlap(Extent(piece))) return std::pair(*shared, next->second.origin);
    }
  }
  return std::nullopt;
}

std::vector<Range> pieces_of(const Extent& extent, std::span<const Range> counted) {
  const std::int64_t run_bytes = extent.run(0).size();
  std::vector<Range> pieces;
  for (const Range range : counted) {
    for (std::int64_t at = range.begin; at < range.end; at += pieces.back().size()) {
      const std::int64_t begin = extent.run(at / run_bytes).begin + at % run_bytes;
      pieces.push_back({begin, begin + std::min(range.end - at, run_bytes - at % run_bytes)});
    }
  }
  return pieces;
}

}  // namespace tilepod::check
