// What kernels leave in the cores of a device, where later kernels find it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace tilepod::runtime {

struct LeftRegisters {
  std::array<std::uint64_t, 5> values;  // of the first five isa::Registers, which outlive a kernel
  std::string kernel;
};

struct LeftFlags {
  std::map<int, int> counts;  // of the cross-core flags, by id
  std::string kernel;
};

/// Cores go by their place in a launch, and not by which happened to be free, so that every run meets the same.
template <typename Leftover>
class Leftovers {
 public:
  void leave(std::int64_t place, Leftover leftover) {
    const std::lock_guard guard(mutex_);
    by_place_.insert_or_assign(place, std::move(leftover));
    is_empty_ = false;
  }

  std::optional<Leftover> take(std::int64_t place) {
    if (is_empty_) return std::nullopt;
    const std::lock_guard guard(mutex_);
    auto entry = by_place_.extract(place);
    is_empty_ = by_place_.empty();
    return entry.empty() ? std::nullopt : std::optional(std::move(entry.mapped()));
  }

  void clear() {
    const std::lock_guard guard(mutex_);
    by_place_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<std::int64_t, Leftover> by_place_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace tilepod::runtime
