#include "fabric/window_parts.hpp"

namespace tilepod::fabric {
namespace {

/// As ops::Team leaves it after the end of a part, rounded up to the same.
constexpr std::size_t kGapBytes = 512;

}  // namespace

const WindowPart* WindowLayout::find(const volatile void* address) const {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const auto next = parts_.upper_bound(at);
  return next != parts_.end() && next->second.begin <= at + kGapBytes / 2 ? &next->second : nullptr;
}

void WindowLayout::add(const WindowPart& part) {
  const std::uintptr_t end = part.begin + (part.bytes + kGapBytes - 1) / kGapBytes * kGapBytes + kGapBytes / 2;
  for (auto old = parts_.upper_bound(part.begin); old != parts_.end() && old->second.begin < end;)
    old = parts_.erase(old);
  parts_.insert_or_assign(end, part);
}

void WindowLayout::remove(std::uintptr_t begin, std::size_t bytes) {
  for (auto old = parts_.upper_bound(begin); old != parts_.end() && old->second.begin < begin + bytes;)
    old = old->second.begin >= begin ? parts_.erase(old) : std::next(old);
}

}  // namespace tilepod::fabric
