// Equal-sized mappings that are costly to make and soon needed again: stacks and tile buffers.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace tilepod::runtime {

/// The most recently returned piece goes out first, since it is still in memory and likely in the cache.
class PagePool {
 public:
  /// Unmapped bytes on each side of a piece.
  static constexpr std::size_t kGuardBytes = 1 << 20;

  explicit PagePool(std::size_t bytes, std::size_t alignment = 1) : bytes_(bytes), alignment_(alignment) {}

  /// Throws std::system_error.
  std::byte* take();
  void give_back(std::byte* piece);

 private:
  std::size_t bytes_;
  std::size_t alignment_;
  std::mutex mutex_;
  std::vector<std::byte*> spare_;
};

}  // namespace tilepod::runtime
