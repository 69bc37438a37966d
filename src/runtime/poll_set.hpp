// Tells a core that polls from one that works, and lets the first sleep until its memory changes.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "fabric/doorbell.hpp"
#include "fabric/memory.hpp"
#include "runtime/fiber.hpp"

namespace tilepod::runtime {

class PollSet {
 public:
  struct Expectation {
    isa::Comparison comparison;
    std::int32_t value;
    const char* instruction;
  };

  /// A small load into UB, with no work since. If the scalar unit reads the words, the two may be a poll.
  struct Load {
    const std::byte* source;
    std::byte* tile;
    std::size_t bytes;  // 0 if there is none
    const void* site;
    bool is_repeat;
    bool is_read;
  };

  PollSet(Fiber& core, const fabric::Memory& memory) : core_(core), memory_(memory) {}

  /// The core has read `value` from up to 8 bytes that others may write. If it has done nothing but re-read unchanged
  /// words for a while, it parks. The result says whether others may have run.
  bool note_poll(const void* address, std::size_t bytes, std::uint64_t value, std::optional<Expectation> expected = {});
  /// Before a read of such bytes. In modelled time, most of a GEMM's turns would go to flags that are long set. So a
  /// core takes ever fewer turns for words that are not 0, for as long as its turns change none.
  void take_turn_to_read(const fabric::Buffer& buffer, const void* address, std::size_t bytes);
  /// Whether an ordinary load from global memory looks like a poll.
  bool is_poll(const void* address) {
    repeats_ = address == last_load_ ? repeats_ + 1 : 0;
    last_load_ = address;
    return repeats_ >= kRepeatsOfAPoll || (fresh_reads_ > 0 && reads_cleaned_line(address));
  }
  /// Whether an ordinary store is more than a loop's count of its tries.
  bool is_new_store(const void* address) {
    has_unpublished_stores_ = true;
    return std::exchange(last_store_, address) != address;
  }
  /// A dcci: the next loads may be polls, and the stores before it may be what others wait for.
  void note_clean(const void* address, bool is_whole_cache);
  void publish_stores();

  void clear() {
    load.bytes = 0;
    if (!words_.empty()) [[unlikely]]
      forget_words();
  }
  bool is_stalled() const { return is_stalled_.load(std::memory_order_relaxed); }
  std::string describe() const;

  static std::uint64_t read(const void* address, std::size_t bytes);

  Load load{};

 private:
  static constexpr std::uint32_t kRepeatsOfAPoll = 1000;
  static constexpr std::uint32_t kFirstAllowance = 8;

  struct Word {
    std::uint64_t value;
    std::uint32_t bytes;
    std::uint32_t rereads;
  };
  struct CleanedLine {
    std::uintptr_t line;
    int reads_left;
  };
  struct LastPoll {
    const void* address;
    std::uint64_t value;
    std::optional<Expectation> expected;
  };

  bool reads_cleaned_line(const void* address);
  bool has_changed() const;
  void park();
  void forget_words();

  Fiber& core_;
  const fabric::Memory& memory_;
  std::unordered_map<const void*, Word> words_;
  std::uint32_t free_rereads_ = kFirstAllowance;
  std::uint32_t allowance_ = kFirstAllowance;  // re-reads of one word before the core parks
  std::uint32_t burst_ = kFirstAllowance;
  std::uint32_t sweeps_ = 0;              // that have taken a turn of their own
  std::uint32_t trust_ = 0;               // reads that may skip their turn; it grows while turns change nothing
  std::uint32_t reads_without_turn_ = 0;  // that are left
  std::atomic<bool> is_stalled_ = false;
  fabric::Clock::time_point stalled_since_;
  LastPoll last_{};

  const void* last_load_ = nullptr;
  std::uint32_t repeats_ = 0;
  const void* last_store_ = nullptr;
  bool has_unpublished_stores_ = false;
  std::array<CleanedLine, 8> cleaned_{};
  std::size_t next_cleaned_ = 0;
  int fresh_reads_ = 0;
  bool cleaned_everything_ = false;
};

}  // namespace tilepod::runtime
