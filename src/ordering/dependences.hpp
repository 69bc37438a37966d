// Finds the earlier accesses of a core that one has to come after.
#pragma once

#include <deque>

#include "check/pipe_rules.hpp"
#include "ordering/trace.hpp"

namespace tilepod::ordering {

/// The accesses to one buffer or allocation that may still be in flight.
class Dependences {
 public:
  struct Access : check::PipeAccess {
    Index item;
    std::uint32_t call;  // the steps of one call are in order by themselves; 0 for a plain load or store
  };

  void add(const Access& access, bool is_on_a5, LaneIndices& needs);

 private:
  std::deque<Access> reads_;
  std::deque<Access> writes_;
};

}  // namespace tilepod::ordering
