// The buffers that a team or a symmetric heap has carved out of its windows. Each has bounds of its own.
#pragma once

#include <cstdint>
#include <map>

namespace tilepod::fabric {

struct WindowPart {
  std::uintptr_t begin;
  std::size_t bytes;
  const void* site;
  bool is_freed = false;

  std::int64_t offset_of(const volatile void* address) const {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) - begin);
  }
  bool holds(const volatile void* address, std::size_t count) const {
    const auto offset = static_cast<std::uint64_t>(offset_of(address));
    return offset <= bytes && count <= bytes - offset && !is_freed;
  }
};

class WindowLayout {
 public:
  /// A part is rounded up to this, and as much again is left after it.
  static constexpr std::size_t kGapBytes = 512;

  /// The part that holds `address`, or whose half of the gap between two parts does.
  const WindowPart* find(const volatile void* address) const;
  /// The last part that ends before `address`.
  const WindowPart* before(const volatile void* address) const;
  /// Whether a live part other than `own` has bytes in the range.
  bool has_other_part(const WindowPart* own, const volatile void* address, std::size_t bytes) const;
  void add(const WindowPart& part);
  /// Removes the parts that start in the range.
  void remove(std::uintptr_t begin, std::size_t bytes);

 private:
  std::map<std::uintptr_t, WindowPart> parts_;  // by the end of the gap's half that follows them
};

}  // namespace tilepod::fabric
