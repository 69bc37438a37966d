#include "machine/line_cache.hpp"

#include <cstring>

#include "machine/core.hpp"

namespace tilepod::machine {

std::byte* LineCache::line_of(const void* address) {
  return reinterpret_cast<std::byte*>(isa::address_of(address) / kLineBytes * kLineBytes);
}

void LineCache::access(const void* address, std::size_t bytes, Use use) {
  repeat_last_access();
  last_ = {static_cast<std::byte*>(const_cast<void*>(address)), bytes, use};
  show(last_);
}

void LineCache::repeat_last_access() {
  if (std::exchange(is_last_hidden_, false) && last_.bytes > 0) show(last_);
}

void LineCache::show(const Access& access) {
  std::byte* const end = access.first + access.bytes;
  for (std::byte* address = line_of(access.first); address < end; address += kLineBytes) {
    auto found = lines_.find(address);
    const std::byte* first = std::max(address, access.first);
    const bool differs = found != lines_.end() && !found->second.is_shown &&
                         std::memcmp(first, found->second.other_bytes.data() + (first - address),
                                     std::min(address + kLineBytes, end) - first) != 0;
    const bool needs_showing = differs || access.use != Use::Read;
    if (needs_showing && !core_.has_turn()) core_.take_turn();
    if (found == lines_.end()) {
      found = lines_.try_emplace(address).first;
      std::memcpy(found->second.other_bytes.data(), address, kLineBytes);
    }
    Line& line = found->second;
    line.is_dirty |= access.use != Use::Read;
    if (!needs_showing || std::exchange(line.is_shown, true)) continue;
    std::swap_ranges(address, address + kLineBytes, line.other_bytes.begin());
    shown_.emplace_back(address, &line);
  }
}

void LineCache::hide_from_others() {
  is_last_hidden_ |= !shown_.empty();
  for (const auto& [address, line] : shown_) {
    std::swap_ranges(address, address + kLineBytes, line->other_bytes.begin());
    line->is_shown = false;
  }
  shown_.clear();
}

void LineCache::write_back(std::byte* address, const Line& line) {
  const fabric::Buffer* buffer = line.is_dirty ? core_.memory().find(address) : nullptr;
  if (buffer == nullptr || buffer->is_freed) return;
  if (!core_.has_turn()) core_.take_turn();
  std::memcpy(address, line.other_bytes.data(), kLineBytes);
  buffer->wake_watchers(address, kLineBytes, core_.scheduler().job());
  if (core_.queues) core_.queues->note_signal();
}

void LineCache::clean(const void* address) {
  hide_from_operation();
  if (const auto line = lines_.extract(line_of(address))) write_back(line.key(), line.mapped());
}

void LineCache::clean_all() {
  hide_from_operation();
  for (const auto& [address, line] : std::exchange(lines_, {})) write_back(address, line);
}

}  // namespace tilepod::machine
