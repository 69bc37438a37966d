// What the checker knows of one allocation of global memory.
#pragma once

#include <unordered_map>

#include "check/findings.hpp"
#include "check/garbage_map.hpp"
#include "check/shadow.hpp"
#include "check/signal_word.hpp"

namespace tilepod::check {

inline constexpr std::int64_t kLineBytes = 64;

struct Allocation {
  /// A team's buffer in a window, or an allocation in a symmetric heap.
  struct Part {
    std::int64_t bytes;
    std::uint64_t site;
    ActionPtr freed = {};
  };

  events::Allocation facts;
  ActionPtr made;
  ActionPtr freed = {};
  Shadow shadow = {};
  GarbageMap contents = {};
  /// Where garbage has been stored since the allocation was last read, by the site of the store.
  std::map<std::uint64_t, Range> unread_garbage = {};
  std::map<std::int64_t, SignalWord> signals = {};
  std::map<std::int64_t, Part> parts = {};  // by offset

  bool is_window() const { return facts.kind == fabric::BufferKind::Window; }
  /// Hosts write pinned memory, and the runtime its own, where the checker cannot see.
  bool has_unseen_writes() const { return !is_window() && facts.kind != fabric::BufferKind::Device; }
  /// "the window of rank 1", "the 64-byte allocation made at main.cpp:12". It names the part that holds `offset`.
  std::string text(const Findings& findings, std::int64_t offset) const;
  /// Null if the byte lies in none.
  const std::pair<const std::int64_t, Part>* part_at(std::int64_t offset) const;
  void add_part(const events::WindowPart& part, std::uint64_t site);
};

}  // namespace tilepod::check
