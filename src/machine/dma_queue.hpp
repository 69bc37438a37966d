// The copies that a core has handed to a DMA engine.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace tilepod::machine {

/// A copy is made as late as the program allows: when the core waits for it, waits for anything else, or returns. So a
/// kernel that forgets to wait sees the old data, as it may on the chip.
class DmaQueue {
 public:
  /// Copies of one queue finish in order.
  void post(const void* queue, std::uint64_t handle, std::function<void()> copy);
  /// Finishes the oldest copy if the chip would block another post.
  void make_room();
  /// Finishes the copy and those before it in its queue.
  void finish(const void* queue, std::uint64_t handle);
  /// The first test of a copy fails and the second finishes it.
  bool test(const void* queue, std::uint64_t handle);

  void finish_all() {
    while (!pending_.empty()) [[unlikely]] finish(pending_.front().queue, pending_.front().handle);
  }

 private:
  struct Pending {
    const void* queue;
    std::uint64_t handle;
    std::function<void()> copy;
    bool was_tested = false;
  };

  std::vector<Pending>::iterator find(const void* queue, std::uint64_t handle);

  std::vector<Pending> pending_;
};

}  // namespace tilepod::machine
