// A small hash table from words to numbers, which recognises what a core's loops repeat.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace tilepod::machine {

/// It forgets everything when it gets full.
template <std::size_t kWords>
class Memo {
 public:
  using Key = std::array<std::uint64_t, kWords>;

  /// 0 for a key that it does not know.
  [[gnu::always_inline]] std::uint32_t find(const Key& key) const { return slots_[index_of(key, Words{})].number; }

  void add(const Key& key, std::uint32_t number) {
    if (2 * (count_ + 1) > slots_.size()) {
      slots_.resize(std::min(4 * slots_.size(), kMostSlots));
      clear();
    }
    ++count_;
    slots_[index_of(key, Words{})] = {key, number};
  }

  void clear() {
    std::ranges::fill(slots_, Slot{});
    last_slot_ = slots_.size() - 1;
    count_ = 0;
  }

 private:
  static constexpr std::size_t kFewestSlots = 16;
  static constexpr std::size_t kMostSlots = 1024;

  using Words = std::make_index_sequence<kWords>;
  struct Slot {
    Key key;
    std::uint32_t number;
  };

  /// It takes the words one by one, so that a key that has just been put together stays in registers.
  template <std::size_t... kWord>
  [[gnu::always_inline]] std::size_t index_of(const Key& key, std::index_sequence<kWord...> /*words*/) const {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    for (std::size_t index = ((key[kWord] * (kOdd * (2 * kWord + 1) << kWord | 1)) + ...) >> 44;; ++index) {
      const Slot& slot = slots_[index & last_slot_];
      if (((slot.key[kWord] ^ key[kWord]) | ...) == 0 || slot.number == 0) return index & last_slot_;
    }
  }

  std::vector<Slot> slots_{kFewestSlots};
  std::size_t last_slot_ = kFewestSlots - 1;
  std::size_t count_ = 0;
};

/// Two halves of a key's word.
constexpr std::uint64_t word_of(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

}  // namespace tilepod::machine
