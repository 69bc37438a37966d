#include "fabric/window_parts.hpp"

namespace tilepod::fabric {

const WindowPart* WindowLayout::find(const volatile void* address) const {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const auto next = parts_.upper_bound(at);
  return next != parts_.end() && next->second.begin <= at + kGapBytes / 2 ? &next->second : nullptr;
}

const WindowPart* WindowLayout::before(const volatile void* address) const {
  const auto next = parts_.upper_bound(reinterpret_cast<std::uintptr_t>(address));
  return next != parts_.begin() ? &std::prev(next)->second : nullptr;
}

bool WindowLayout::has_other_part(const WindowPart* own, const volatile void* address, std::size_t bytes) const {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  for (auto next = parts_.upper_bound(begin); next != parts_.end() && next->second.begin < begin + bytes; ++next) {
    if (&next->second != own && !next->second.is_freed) return true;
  }
  return false;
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
