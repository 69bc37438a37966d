// Sleeping and waking, between threads or between processes that share the memory.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>

namespace tilepod::fabric {

/// Programs may be given another std::chrono clock than the kernel's, so deadlines name this one.
using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNever = Clock::time_point::max();

/// Read `rings()`, test your condition, then `sleep` on what you read: a ring in between is not lost.
class Doorbell {
 public:
  std::uint32_t rings() const { return rings_.load(); }

  void ring(int wake = INT_MAX) {
    rings_.fetch_add(1);
    if (sleepers_.load() > 0) syscall(SYS_futex, &rings_, FUTEX_WAKE, wake, nullptr, nullptr, 0);
  }

  /// Wakes one sleeper, or none if a thread attends.
  void ring_for_anyone() {
    rings_.fetch_add(1);
    if (sleepers_.load() > 0 && !is_attended_.load()) syscall(SYS_futex, &rings_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  }
  void ring_silently() { rings_.fetch_add(1); }
  /// An attendant promises to look at `rings()` soon, and once more after it has left.
  void attend(bool attends) { is_attended_.store(attends); }

  /// For an answer of the tilepod process. Without a deadline, the thread would count as waiting for its own job.
  void sleep_briefly(std::uint32_t seen) { sleep(seen, Clock::now() + std::chrono::seconds(1)); }

  void sleep(std::uint32_t seen, Clock::time_point deadline = kNever) {
    const std::int64_t nanoseconds = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
    const timespec until{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    sleepers_.fetch_add(1);
    syscall(SYS_futex, &rings_, FUTEX_WAIT_BITSET, seen, deadline == kNever ? nullptr : &until, nullptr,
            FUTEX_BITSET_MATCH_ANY);
    sleepers_.fetch_sub(1);
  }

 private:
  std::atomic<std::uint32_t> rings_{0};
  std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<bool> is_attended_{false};
};

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Whether `is_done` became true within `patience`, which is spent without sleeping.
template <typename Predicate>
bool spin_until(Clock::duration patience, Predicate is_done) {
  constexpr int kTriesPerClockRead = 32;
  Clock::time_point deadline = kNever;
  while (true) {
    for (int tries = 0; tries < kTriesPerClockRead; ++tries) {
      if (is_done()) return true;
      relax_cpu();
    }
    const Clock::time_point now = Clock::now();
    if (deadline == kNever) deadline = now + patience;
    if (now >= deadline) return false;
  }
}

/// The same, but others may have the CPU meanwhile.
template <typename Predicate>
bool yield_until(Clock::time_point deadline, Predicate is_done) {
  do {
    sched_yield();
    if (is_done()) return true;
  } while (Clock::now() < deadline);
  return false;
}

/// For a thread whose waits are mostly shorter than waking it from sleep would take.
class Patience {
 public:
  /// Whether `is_done` became true soon. If not, the caller should sleep.
  template <typename Predicate>
  bool yield_until(Predicate is_done) {
    using namespace std::chrono_literals;
    const Clock::time_point start = Clock::now();
    if (start < sleeps_until_) return false;
    const bool is_so = fabric::yield_until(start + 1ms, is_done);
    // A busy process keeps the CPU that it is given for a whole time slice, whereas a sleeper is woken at once.
    const Clock::duration spent = Clock::now() - start;
    if (spent > 2ms && start - last_held_up_ < 4 * spent) sleeps_until_ = start + 32 * spent;
    if (spent > 2ms) last_held_up_ = std::max(sleeps_until_, start + spent);
    return is_so;
  }

 private:
  Clock::time_point sleeps_until_{};
  Clock::time_point last_held_up_{};
};

/// For short sections in shared memory. It yields, since its holder is often waiting for the same CPU.
class alignas(64) SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      const auto is_free = [this] { return !is_held_.load(std::memory_order_relaxed); };
      if (!spin_until(std::chrono::microseconds(2), is_free)) sched_yield();
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_{false};
};

}  // namespace tilepod::fabric
