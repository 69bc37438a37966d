// What only the runtime can tell the checker, since it takes the data.
#pragma once

#include "machine/core.hpp"
#include "machine/region.hpp"

namespace tilepod::machine {

/// Equal for regions of one shape that hold the same values. 0 unless the job is checked.
std::uint64_t digest_of(const Core& core, const Region& region);

/// The same for the first few addends of an atomic add, as a packed events::Addends. 0 if no sum of them can round.
std::uint64_t addends_of(const Core& core, const Region& addends, ElementType sum);

bool is_finite(const Region& region);
bool is_finite_scalar(ElementType element, const void* scalar);
bool holds_nan(const Region& region);
void report_overflow_in(Core& core, const Region& result);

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

}  // namespace tilepod::machine
