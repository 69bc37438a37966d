// Finds the first instruction that turns finite values into a NaN or an Inf that is then stored.
#pragma once

#include <vector>

#include "events/event.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

class Core;

/// For a core of a checked job. An Inf that never leaves UB, as in a sigmoid, is no mistake.
class NonFiniteWatch {
 public:
  enum class Kind : std::uint8_t {
    Arithmetic,
    WithPole,  // its Inf may be exact, as for a division by 0
  };

  explicit NonFiniteWatch(Core& core) : core_(core) {}

  /// Call it as a step begins. It looks at what the step before has written.
  void begin_step() {
    if (is_armed_ || !sources_.empty()) settle();
  }
  /// The current step computes, and any scalar that it has is finite. Call it before the step's accesses.
  void arm(Kind kind);
  void disarm() { is_armed_ = false; }
  /// Before the access is made.
  void note_access(events::Use use, const Region& region) {
    if (is_armed_ || !sources_.empty()) follow(use, region);
  }
  void check_store(const Region& src);

 private:
  struct Origin {
    const char* instruction;
    const void* site;
    Kind kind;
  };
  struct Source {
    Region::Span span;
    Origin origin;
  };

  void follow(events::Use use, const Region& region);
  void settle();

  Core& core_;
  std::vector<Source> sources_;  // the bytes that hold such values now
  // Of the current step.
  bool is_armed_ = false;
  Origin own_{};
  std::optional<Origin> inherited_;
  std::vector<Region> unscanned_reads_;
  std::vector<Region> writes_;
};

}  // namespace tilepod::machine
