#include "machine/touched_bytes.hpp"

namespace tilepod::machine {

void TouchedBytes::add(Use use, Span span) {
  constexpr std::size_t kMostSpans = 32;
  std::vector<Span>& spans = spans_[use == Use::Read ? 0 : 1];
  const auto gap_to = [span](const Span& other) { return std::max(other.begin - span.end, span.begin - other.end); };
  const auto nearest = std::ranges::min_element(spans, {}, gap_to);
  if (nearest == spans.end() || (gap_to(*nearest) > 0 && spans.size() < kMostSpans)) return spans.push_back(span);
  *nearest = {std::min(nearest->begin, span.begin), std::max(nearest->end, span.end)};
}

bool TouchedBytes::conflicts_with(Use use, Span span) const {
  const auto overlaps = [span](const Span& other) { return span.overlaps(other); };
  return std::ranges::any_of(spans_[1], overlaps) || (use != Use::Read && std::ranges::any_of(spans_[0], overlaps));
}

void TouchedBytes::clear() {
  for (std::vector<Span>& spans : spans_) spans.clear();
}

}  // namespace tilepod::machine
