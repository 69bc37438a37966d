#include "runtime/poll_set.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/addresses.hpp"
#include "runtime/scheduler.hpp"

namespace tilepod::runtime {
namespace {

using namespace std::chrono_literals;
using fabric::Clock;

constexpr std::size_t kMaxWords = 1024;  // more is a scan, not a poll
constexpr std::uint32_t kMaxFreeRereads = 256;
constexpr std::uint32_t kMostReadsWithoutTurn = 1023;
constexpr std::uint32_t kMaxBurst = 1 << 20;
/// While others are busy a poll fails at this pace, so that a slow peer does not use up a bounded loop...
constexpr auto kSlowPace = 100ms;
/// ...and only after this long, faster and faster, in case the busy one waits for the loop to give up.
constexpr auto kSlowPaceLasts = 10s;

constexpr std::uintptr_t kLineBytes = 64;
constexpr int kReadsPerCleanedLine = 4;
constexpr int kReadsAfterClean = 32;

}  // namespace

std::uint64_t PollSet::read(const void* address, std::size_t bytes) {
  std::uint64_t value = 0;
  if (bytes == sizeof(std::uint32_t)) {
    value = *static_cast<const volatile std::uint32_t*>(address);
  } else {
    std::memcpy(&value, address, bytes);
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

bool PollSet::note_poll(const void* address, std::size_t bytes, std::uint64_t value,
                        std::optional<Expectation> expected) {
  const Word fresh = {value, static_cast<std::uint32_t>(bytes), 0};
  const auto [entry, is_new] = words_.try_emplace(address, fresh);
  Word& word = entry->second;
  if (is_new) {
    if (words_.size() > kMaxWords) forget_words();
    return false;
  }
  if (word.bytes == bytes && word.value != value) {
    is_stalled_ = false;
    forget_words();
    return false;
  }
  if (++word.rereads <= allowance_) {
    // Time has passed since the last sweep, and others may have written meanwhile.
    const bool starts_sweep = core_.is_timed() && word.rereads > sweeps_ && word.rereads <= kFirstAllowance;
    if (!starts_sweep) return false;
    sweeps_ = word.rereads;
    const fabric::Buffer* buffer = memory_.find(address);
    buffer != nullptr && !expected ? take_turn_to_read(*buffer, address, bytes) : core_.take_turn();
    return true;
  }
  last_ = {address, value, expected};
  park();
  return true;
}

void PollSet::take_turn_to_read(const fabric::Buffer& buffer, const void* address, std::size_t bytes) {
  const bool may_skip = core_.is_timed() && !core_.has_turn() && !buffer.control->changes_between_turns;
  const std::uint64_t before = may_skip ? read(address, bytes) : 0;
  if (before != 0 && reads_without_turn_ > 0) return void(--reads_without_turn_);
  core_.take_turn();
  if (before == 0) return;
  reads_without_turn_ = trust_ = read(address, bytes) == before ? std::min(4 * trust_ + 3, kMostReadsWithoutTurn) : 0;
}

bool PollSet::has_changed() const {
  return std::ranges::any_of(
      words_, [](const auto& entry) { return read(entry.first, entry.second.bytes) != entry.second.value; });
}

void PollSet::park() {
  core_.before_waiting();
  publish_stores();
  Scheduler& scheduler = core_.scheduler();
  for (auto& [address, word] : words_) {
    if (const fabric::Buffer* buffer = memory_.find(address)) buffer->watch(address, word.bytes, scheduler.slot());
    word.rereads = 0;
  }
  sweeps_ = 0;
  const Clock::time_point now = Clock::now();
  if (!is_stalled_.exchange(true)) stalled_since_ = now;
  const std::uint64_t round = scheduler.job()->poll_round;
  core_.await({[this] { return has_changed(); }, [this] { return describe(); }, core_.last_site(), true, true,
               core_.is_observed() ? fabric::kNever : now + kSlowPace});
  if (has_changed()) {
    is_stalled_ = false;
    scheduler.note_progress();
    forget_words();
  } else if (scheduler.job()->poll_round != round || now - stalled_since_ > kSlowPaceLasts) {
    allowance_ = burst_ = std::min(burst_ * 2, kMaxBurst);
  } else {
    allowance_ = 0;
  }
}

void PollSet::forget_words() {
  // It went on although nothing had changed, so it may not have been a poll.
  if (is_stalled_.exchange(false)) free_rereads_ = std::min(free_rereads_ * 2, kMaxFreeRereads);
  allowance_ = burst_ = free_rereads_;
  sweeps_ = 0;
  words_.clear();
}

std::string PollSet::describe() const {
  const LastPoll last = last_;
  if (!last.expected) {
    return fmt::format("polls memory that stays {}, at {}", last.value, describe_address(memory_, last.address));
  }
  return fmt::format("polls with {}: {}", last.expected->instruction,
                     describe_signal(memory_, last.address, last.expected->comparison, last.expected->value,
                                     static_cast<std::int32_t>(last.value)));
}

void PollSet::note_clean(const void* address, bool is_whole_cache) {
  cleaned_[next_cleaned_++ % cleaned_.size()] = {reinterpret_cast<std::uintptr_t>(address) / kLineBytes,
                                                 kReadsPerCleanedLine};
  cleaned_everything_ = is_whole_cache;
  fresh_reads_ = is_whole_cache ? kReadsPerCleanedLine * 2 : kReadsAfterClean;
  if (!has_unpublished_stores_) return;
  const fabric::Buffer* buffer = memory_.find(address);
  if (is_whole_cache) {
    publish_stores();
  } else if (buffer != nullptr && buffer->holds(address, 1)) {
    const auto* line = static_cast<const std::byte*>(address) - buffer->offset_of(address) % kLineBytes;
    buffer->wake_watchers(line, kLineBytes, core_.scheduler().job());
  }
}

bool PollSet::reads_cleaned_line(const void* address) {
  --fresh_reads_;
  if (cleaned_everything_) return true;
  const std::uintptr_t line = reinterpret_cast<std::uintptr_t>(address) / kLineBytes;
  return std::ranges::any_of(cleaned_, [line](CleanedLine& cleaned) {
    return cleaned.line == line && cleaned.reads_left > 0 && cleaned.reads_left-- > 0;
  });
}

void PollSet::publish_stores() {
  if (!std::exchange(has_unpublished_stores_, false)) return;
  // Only the last store is remembered. Waiters find the others at their next look, or when the job goes idle.
  const fabric::Buffer* buffer = memory_.find(last_store_);
  if (buffer != nullptr && buffer->holds(last_store_, 1))
    buffer->wake_watchers(last_store_, 1, core_.scheduler().job());
}

}  // namespace tilepod::runtime
