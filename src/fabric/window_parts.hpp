// The buffers that a team has carved out of its windows. Each has bounds of its own.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace tilepod::fabric {

struct WindowPart {
  std::uintptr_t begin;
  std::size_t bytes;
  const void* site;

  std::int64_t offset_of(const volatile void* address) const {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) - begin);
  }
  bool holds(const volatile void* address, std::size_t count) const {
    const auto offset = static_cast<std::uint64_t>(offset_of(address));
    return offset <= bytes && count <= bytes - offset;
  }
};

class WindowLayout {
 public:
  /// The part that holds `address`, or whose half of the gap between two parts does.
  const WindowPart* find(const volatile void* address) const;
  void add(const WindowPart& part);
  /// Removes the parts that start in the range.
  void remove(std::uintptr_t begin, std::size_t bytes);

 private:
  std::map<std::uintptr_t, WindowPart> parts_;  // by the end of the gap's half that follows them
};

/// One device's view of its own and its peers' windows. A launch keeps the layout that it was queued with.
class WindowParts {
 public:
  std::shared_ptr<const WindowLayout> layout() const {
    const std::lock_guard guard(mutex_);
    return layout_;
  }

  template <typename Change>
  void change(Change change) {
    const std::lock_guard guard(mutex_);
    if (layout_.use_count() > 1) layout_ = std::make_shared<WindowLayout>(*layout_);
    change(*layout_);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<WindowLayout> layout_ = std::make_shared<WindowLayout>();
};

}  // namespace tilepod::fabric
