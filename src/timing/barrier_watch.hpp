// Finds the barriers on all pipes that keep nothing apart: the work before and after them touches different bytes.
#pragma once

#include "events/event.hpp"
#include "timing/op.hpp"

namespace tilepod::timing {

class BarrierWatch {
 public:
  void note_access(const events::Access& access);
  /// The core signals or reads memory itself, which may be what the last barrier was for.
  void note_scalar_use() { current_.is_opaque = true; }
  /// Judges the barrier before this one. `barrier` is the new one's index in `ops`, or `ops.size()` if none is to be
  /// judged.
  void note_barrier(std::vector<Op>& ops, std::size_t barrier);

 private:
  struct Stretch {
    std::vector<events::Access> accesses;
    bool is_opaque = false;
  };

  bool stretches_conflict() const;

  Stretch before_;
  Stretch current_;
  std::size_t last_barrier_ = SIZE_MAX;
};

}  // namespace tilepod::timing
