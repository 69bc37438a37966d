// Which bytes of a buffer or an allocation hold data, and where the garbage in the others comes from.
#pragma once

#include <span>

#include "check/byte_set.hpp"
#include "check/timeline.hpp"

namespace tilepod::check {

/// The read at which garbage entered.
struct GarbageOrigin {
  ActionPtr action;
  std::string place;
  bool is_in_tile;
  /// The first store that took it to global memory. That is a mistake only if it reaches a result from there.
  ActionPtr store = {};
  std::string stored_bytes = {};
};
using OriginPtr = std::shared_ptr<const GarbageOrigin>;

class GarbageMap {
 public:
  const ByteSet& data() const { return data_; }
  void define(const Extent& extent) { data_.add(extent); }
  /// `pieces` are in rising order. Without an origin they are as if nobody had touched them.
  void spoil(std::span<const Range> pieces, const OriginPtr& origin);
  /// For a byte that holds no data. Null if nobody has written it.
  OriginPtr origin_at(std::int64_t offset) const;
  /// The first garbage within the extent that something has written there.
  std::optional<std::pair<Range, OriginPtr>> written_garbage_in(const Extent& extent) const;

 private:
  struct Stretch {
    std::int64_t end;
    OriginPtr origin;
  };

  ByteSet data_;
  std::map<std::int64_t, Stretch> origins_;  // by begin; they do not overlap, and may hold data by now
};

/// Turns ranges that are counted along the runs into addresses.
std::vector<Range> pieces_of(const Extent& extent, std::span<const Range> counted);

}  // namespace tilepod::check
