// Follows bytes that nobody has written through one core's steps.
#pragma once

#include "check/garbage_uses.hpp"
#include "check/tile_buffers.hpp"

namespace tilepod::check {

class GarbageTracker {
 public:
  explicit GarbageTracker(Findings& findings) : findings_(findings) {}

  /// Accesses come in groups: some reads, and then the writes that they feed. `allocation` is null for tile buffers.
  void access(Space space, Allocation* allocation, const Touch& touch);
  /// Carries garbage element by element. In a group that has matrices, the plain accesses carry none.
  void follow(const events::Matrix& source, Allocation* from, const events::Matrix& destination, Allocation* to,
              const ActionPtr& step);
  /// Ends the group. Call it before any event that is not part of one.
  void settle() {
    if (!writes_.empty() || has_matrices_) apply_writes();
  }
  void begin_step(events::Flow flow) {
    sources_.clear();
    flow_ = flow;
    reads_ = 0;
    has_written_ = false;
    keeps_positions_ = true;
  }
  /// Bytes of a buffer that got a value which comes from none of this core's reads.
  void define(Space space, const Extent& extent) {
    settle();
    buffers_[static_cast<int>(space)].define(extent);
  }
  bool holds_data(Space space, const Extent& extent) const {
    const std::vector<Range> missing = buffers_[static_cast<int>(space)].data().missing_from(extent);
    return missing.empty() || missing.front().size() < extent.bytes();
  }
  /// Whether the current step computes on garbage.
  bool is_in_step() const { return !sources_.empty(); }

  void scalar_access(Space space, Allocation* allocation, const Touch& touch);

 private:
  struct Source {
    std::vector<Range> garbage;  // counted along the runs
    std::int64_t bytes;
    OriginPtr origin;
  };
  struct Write {
    Space space;
    Allocation* allocation;
    Extent extent;
  };
  struct Spill {
    Space space;
    Allocation* allocation;
    std::vector<Range> pieces;
    OriginPtr origin;
  };

  /// Null for global memory whose writes are not all seen.
  GarbageMap* map_of(Space space, Allocation* allocation);
  OriginPtr origin_of(Space space, Allocation* allocation, Range garbage, const ActionPtr& read);
  std::optional<Source> garbage_in(Space space, Allocation* allocation, const Touch& touch);
  std::vector<Range> carried_into(const Source& source, const Extent& written) const;
  void apply_writes();

  Findings& findings_;
  std::array<GarbageMap, kTileSpaces> buffers_;
  std::vector<Source> sources_;
  std::vector<Write> writes_;
  std::vector<Spill> spills_;
  ActionPtr writer_;
  events::Flow flow_ = events::Flow::Mixing;
  int reads_ = 0;
  bool has_written_ = false;
  bool has_matrices_ = false;
  bool keeps_positions_ = true;
};

}  // namespace tilepod::check
