// One core's loads and stores to global memory, through its private cache of 64-byte lines. Nothing is ever evicted.
#pragma once

#include <unordered_set>

#include "check/conflicts.hpp"
#include "check/garbage.hpp"

namespace tilepod::check {

/// How a finding names a plain load or store, which belongs to no instruction.
inline events::Call plain_call_of(const events::ScalarAccess& access) {
  return {access.use == Use::Read ? "scalar load" : "scalar store", reinterpret_cast<const void*>(access.site)};
}

class ScalarCache {
 public:
  struct Parts {
    Timeline& core;
    Conflicts& conflicts;
    GarbageTracker& garbage;
    Findings& findings;
  };

  /// `is_bypassed` stands for a compiler that cleans the line around every access.
  ScalarCache(Parts parts, bool is_bypassed) : parts_(parts), is_bypassed_(is_bypassed) {}

  void access(Allocation& allocation, const events::ScalarAccess& access);
  /// Neighbouring accesses are judged together. Call this before any other event of the core.
  void settle();
  /// `by_program` tells a dcci that may start a poll from one inside an instruction.
  void clean(const events::CacheClean& clean, bool by_program);
  /// A poll has seen what these bytes hold.
  void acquire_writes(Allocation& allocation, const Extent& extent, const events::Call& poll);
  /// The core does other work, so its next loads are no polls.
  void note_work() {
    cleaned_.clear();
    has_cleaned_all_ = false;
  }

 private:
  using LineKey = std::uint64_t;

  struct Line {
    Past fetched;
    std::uint64_t fetch_order;
    std::int64_t last_read = -1;
    int rereads = 0;
    std::shared_ptr<WriteBack> write_back = {};
    ActionPtr first_store = {};
  };
  /// Accesses of one site to neighbouring bytes of one line.
  struct Run {
    Allocation* allocation;
    events::ScalarAccess access;
  };

  static LineKey key_of(std::uint32_t buffer, std::int64_t offset) {
    return LineKey{buffer} << 32 | offset / kLineBytes;
  }
  bool may_poll(const events::ScalarAccess& access) const;
  void judge(const Run& run, bool is_poll);
  void poll(Allocation& allocation, const Extent& extent, const events::ScalarAccess& access);
  void write_back(Line& line, const ActionPtr& action);

  Parts parts_;
  bool is_bypassed_;
  std::unordered_map<LineKey, Line> lines_;
  std::vector<Run> open_runs_;
  std::unordered_set<LineKey> cleaned_;
  bool has_cleaned_all_ = false;
  std::unordered_map<std::uint64_t, std::uint64_t> last_poll_sites_;  // by address
};

}  // namespace tilepod::check
