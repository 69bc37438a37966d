// Follows bytes that nobody has written through one core's tiles. Only storing or reading them is a mistake.
#pragma once

#include "check/allocation.hpp"
#include "check/tile_buffers.hpp"

namespace tilepod::check {

class GarbageTracker {
 public:
  explicit GarbageTracker(Findings& findings) : findings_(findings) {}

  /// Accesses come in groups: some reads, and then the writes that they feed. `allocation` is null for tile buffers.
  void access(Space space, Allocation* allocation, const Touch& touch);
  void begin_step(events::Flow flow) {
    sources_.clear();
    flow_ = flow;
    reads_ = 0;
    has_written_ = false;
  }
  /// Bytes of a buffer that got a value which comes from none of this core's reads.
  void define(Space space, const Extent& extent) { buffers_[static_cast<int>(space)].defined.add(extent); }
  bool holds_data(Space space, const Extent& extent) const {
    const std::vector<Range> missing = buffers_[static_cast<int>(space)].defined.missing_from(extent);
    return missing.empty() || missing.front().size() < extent.bytes();
  }
  /// Whether the current step computes on any.
  bool is_in_step() const { return !sources_.empty(); }

  void scalar_access(Space space, Allocation* allocation, const Touch& touch);

 private:
  /// The read at which garbage entered.
  struct Origin {
    ActionPtr action;
    std::string place;
    bool is_in_tile;
  };
  struct Source {
    std::vector<Range> garbage;  // counted along the runs
    std::int64_t bytes;
    std::shared_ptr<const Origin> origin;
  };
  struct Buffer {
    ByteSet defined;
    std::map<std::int64_t, std::pair<std::int64_t, std::shared_ptr<const Origin>>> origins;  // with its end, by begin
  };

  std::optional<Source> garbage_in(Space space, const Allocation* allocation, const Touch& touch) const;
  std::vector<Range> carried_into(const Source& source, const Touch& write) const;
  void write(Space space, Allocation* allocation, const Touch& touch);
  void report(const Touch& use, const Origin& origin, const std::string& message);

  Findings& findings_;
  std::array<Buffer, kTileSpaces> buffers_;
  std::vector<Source> sources_;
  events::Flow flow_ = events::Flow::Mixing;
  int reads_ = 0;
  bool has_written_ = false;
  bool keeps_positions_ = true;
};

}  // namespace tilepod::check
