// On the chip a core reaches its wait within moments, long before the peer's next kernel overwrites the signal. Here
// the core may get no CPU until then, and would miss the value. So each rank notes which values a later kernel has
// replaced, and when.
#pragma once

#include <array>
#include <atomic>

#include "fabric/doorbell.hpp"

namespace tilepod::shmem {

/// It lies in shared memory, and starts as zeros. Words are named by their offset in the heap.
class alignas(64) ReplacedSignals {
 public:
  using Time = fabric::Clock::time_point;

  /// Before a kernel that has run since `started` sets the word.
  void note_set(std::int64_t offset, const std::int32_t* word, Time started) {
    Entry& entry = entries_[index_of(offset)];
    const bool is_known = entry.offset == offset;
    if (is_known && entry.first_set_at.load() >= started) return;
    const Time now = fabric::Clock::now();
    entry.replaced_at = Time{};
    entry.offset = offset;
    entry.first_set_at = now;
    entry.old_value = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (is_known) entry.replaced_at = now;
  }

  bool has_held(std::int64_t offset, std::int32_t value, Time since) const {
    const Entry& entry = entries_[index_of(offset)];
    return entry.replaced_at.load() > since && entry.old_value == value && entry.offset == offset;
  }

 private:
  struct Entry {
    std::atomic<std::int64_t> offset;
    std::atomic<std::int32_t> old_value;
    std::atomic<Time> first_set_at;  // by the latest kernel
    std::atomic<Time> replaced_at;
  };
  static constexpr std::size_t kEntries = 4093;  // a prime, so that signals of any spacing spread over all

  static std::size_t index_of(std::int64_t offset) { return offset / sizeof(std::int32_t) % kEntries; }

  std::array<Entry, kEntries> entries_;
};

}  // namespace tilepod::shmem
