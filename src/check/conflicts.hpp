// Holds each access to global memory against the earlier ones.
#pragma once

#include "check/allocation.hpp"
#include "check/pipe_rules.hpp"

namespace tilepod::check {

/// How a cached access finds its line.
struct CachedLine {
  Past fetched;
  std::uint64_t fetch_order;
  bool has_spun;  // the same bytes have been loaded again and again since the fetch
};

class Conflicts {
 public:
  explicit Conflicts(Findings& findings) : findings_(findings) {}

  std::uint64_t next_order() { return ++order_; }
  /// Reports what the access conflicts with, and keeps it for later ones. `line` is given for cached accesses.
  void access(Allocation& allocation, const Extent& extent, Record record, const CachedLine* line = nullptr,
              std::optional<std::int32_t> fill = {});
  /// Reports the accesses that may come after the allocation is freed.
  void free(Allocation& allocation, const ActionPtr& action);
  /// The same for an allocation in a symmetric heap, whose bytes stay.
  void free_part(Allocation& heap, Range part, const ActionPtr& action);
  /// Reports a store that a poll saw in the cache, if the poller had to go on before the line was written back.
  void write_back(const WriteBack& write_back, const ActionPtr& store);

  /// The writes whose bytes a load of `extent` may see, which is what a poll acquires.
  static std::vector<Record*> writes_to(Allocation& allocation, const Extent& extent);

 private:
  struct Pair;

  void judge(const Pair& pair, const CachedLine* line);
  void judge_order_of_sums(Allocation& allocation, const Extent& extent, const Record& add,
                           std::span<const Record* const> unordered);
  void judge_unordered(const Pair& pair);
  void judge_neighbours(const Pair& pair, const CachedLine* line);
  void report_race(const Pair& pair, Verdict verdict);
  void report_stale_read(const Pair& pair);
  void report_unflushed_write(const Pair& pair);
  void report_unfinished(Allocation& allocation, Range bytes, const ActionPtr& release);
  void report_use_after_free(const Allocation& allocation, const Touch& touch, const ActionPtr& release);

  Findings& findings_;
  std::uint64_t order_ = 0;
};

}  // namespace tilepod::check
