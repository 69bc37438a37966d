#include "machine/bank_conflicts.hpp"

#include <algorithm>
#include <array>
#include <boost/container/static_vector.hpp>
#include <vector>

#include "events/mix.hpp"

namespace tilepod::machine {
namespace {

/// Neighbouring blocks lie in neighbouring groups, and a group serves one read and one write in a beat.
constexpr std::int64_t kGroupsOnThe910 = 16;
constexpr std::int64_t kGroupsOnThe950 = 8;
/// Each stretch of this many blocks has a bank in every group.
constexpr std::int64_t kBlocksInBanks = (64 << 10) / isa::kBlockBytes;
/// The pattern comes round within this many.
constexpr std::int64_t kRepeatsSampled = 32;

using BlockNumbers = boost::container::static_vector<std::int64_t, 3 * isa::kBlocksInRepeat>;

BlockNumbers blocks_in(std::span<const BlockWalk> operands, std::int64_t repeat) {
  BlockNumbers numbers;
  for (const BlockWalk& walk : operands) {
    const std::int64_t first =
        walk.address + repeat / walk.repeats_in_row * walk.row_pitch + repeat % walk.repeats_in_row * walk.repeat_pitch;
    for (std::int64_t block = 0; block < std::min(walk.blocks, isa::kBlocksInRepeat); ++block) {
      const std::int64_t number = std::abs(first + block * walk.block_pitch) / isa::kBlockBytes;
      if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
    }
  }
  return numbers;
}

int beats_of(const BlockNumbers& numbers, std::int64_t groups) {
  std::array<int, kGroupsOnThe910> in_group{};
  for (const std::int64_t number : numbers) ++in_group[number % groups];
  return std::ranges::max(in_group);
}

events::BankConflicts count_conflicts(std::span<const BlockWalk> operands, std::int64_t repeats, std::int64_t groups) {
  const auto share_bank = [groups](std::int64_t one, std::int64_t other) {
    return one % groups == other % groups && one / kBlocksInBanks == other / kBlocksInBanks;
  };
  std::int64_t extra_beats = 0;
  std::int64_t reads_with_writes = 0;
  BlockNumbers written;  // a repeat's result is written while the next one is read
  for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
    const BlockNumbers read = blocks_in(operands.subspan(1), repeat);
    const bool meets_write = std::ranges::find_first_of(read, written, share_bank) != read.end();
    written = blocks_in(operands.first(1), repeat);
    const int beats = std::max({1, beats_of(read, groups), beats_of(written, groups)});
    extra_beats += beats - 1;
    reads_with_writes += beats == 1 && meets_write ? 1 : 0;
  }
  return {static_cast<std::uint16_t>(extra_beats * events::BankConflicts::kRepeats / repeats),
          static_cast<std::uint16_t>(reads_with_writes * events::BankConflicts::kRepeats / repeats)};
}

}  // namespace

events::BankConflicts bank_conflicts_of(std::span<const BlockWalk> operands, std::int64_t repeats, bool is_a5) {
  if (repeats <= 0) return {};
  repeats = std::min(repeats, kRepeatsSampled);
  // Loops come back to the same few tiles. A library that dlopen loads has no room for this in thread-local storage
  // itself.
  thread_local std::vector<std::pair<std::uint64_t, events::BankConflicts>> known(256);
  std::uint64_t key = events::key_of(repeats, is_a5);
  for (const BlockWalk& walk : operands) {
    key = events::key_of(key ^ walk.address << 32 ^ walk.block_pitch << 4 ^ walk.blocks,
                         walk.repeat_pitch << 42 ^ walk.row_pitch << 21 ^ walk.repeats_in_row);
  }
  auto& entry = known[key % known.size()];
  if (entry.first != key) entry = {key, count_conflicts(operands, repeats, is_a5 ? kGroupsOnThe950 : kGroupsOnThe910)};
  return entry.second;
}

}  // namespace tilepod::machine
