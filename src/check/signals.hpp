// One core's TNOTIFY, TWAIT and TTEST.
#pragma once

#include "check/scalar_cache.hpp"

namespace tilepod::check {

class Signals {
 public:
  explicit Signals(ScalarCache::Parts parts) : parts_(parts) {}

  void signal(Allocation& allocation, const events::Signal& signal);
  void begin_wait(Allocation& allocation, const events::Signal& awaited, std::uint64_t order_at_last_turn);
  /// A pipe stores to global memory.
  void note_store(ActionPtr store) { unfenced_store_ = std::move(store); }
  void note_fence();

 private:
  SignalWord& word_at(Allocation& allocation, std::int64_t offset, std::int32_t value);
  void send(Allocation& allocation, const events::Signal& signal);
  void check_place_of_wait(const Allocation& allocation, const events::Signal& signal);
  SignalWord& word_to_compare(Allocation& allocation, const events::Signal& signal);
  void compare(Allocation& allocation, const events::Signal& signal);
  void report_uncleared(Allocation& allocation, std::int64_t offset);
  /// SHMEM's calls need no fence, and may wait on a peer's word.
  bool is_by_shmem() const { return parts_.core.call().is_of_shmem(); }
  bool is_remote(const Allocation& allocation) const;

  ScalarCache::Parts parts_;
  std::uint64_t call_that_learnt_ = 0;
  ActionPtr unfenced_store_;
};

}  // namespace tilepod::check
