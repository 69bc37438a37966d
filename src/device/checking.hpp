// What only the runtime can tell the checker, since it takes the data or an instruction's operands.
#pragma once

#include "device/core.hpp"
#include "device/region.hpp"

namespace tilepod::device {

/// Equal for regions of one shape that hold the same values. 0 unless the job is checked.
std::uint64_t digest_of(const Core& core, const Region& region);

bool is_finite(const Region& region);
void report_overflow_in(Core& core, const Region& result);

/// The steps of a transfer overlap in time, so its tiles must not in space.
void check_apart(Core& core, const entry::TileRef& one, const entry::TileRef& other);

/// Notices when a sum of finite operands leaves the range of half or bfloat16.
class OverflowWatch {
 public:
  /// Make it before the operation.
  OverflowWatch(Core& core, const Region& result, std::initializer_list<Region> operands);
  void check() const;

 private:
  Core& core_;
  const Region& result_;
  bool is_armed_;
};

}  // namespace tilepod::device
