// Goes through a trace with some flags and barriers added or left out, and tells what is then in order.
#pragma once

#include <functional>
#include <span>

#include "ordering/trace.hpp"

namespace tilepod::ordering {

struct Insertion {
  Index before;  // one past the last item for the end
  Sync sync;
};

struct Changes {
  std::span<const Insertion> insertions = {};  // in their order
  const std::vector<bool>* removed_stacks = nullptr;
};

/// What an item has to come after, and does not.
struct Gap {
  Index later;
  Lane lane;
  Index earlier;
  Index known;  // the lane's work is done up to here
  bool is_owed;
};

struct Outcome {
  /// Sets of a flag that is up, waits for one that is down, and flags that are left set.
  std::size_t flag_faults = 0;
  double nanoseconds = 0;
};

/// It stops early if `on_gap` returns false.
Outcome rehearse(const Trace& trace, const Changes& changes, const std::function<bool(const Gap&)>& on_gap);

}  // namespace tilepod::ordering
