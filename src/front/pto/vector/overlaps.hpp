// Which operands of a vector instruction may share bytes.
#pragma once

#include "machine/region.hpp"

namespace tilepod::front::vector {

class Call;

/// The bytes of UB that an operand has been used in.
struct Footprint {
  std::byte* first = nullptr;
  std::int64_t runs = 0;
  std::int64_t run_bytes = 0;
  std::int64_t pitch = 0;

  static Footprint of(const machine::Region& region);
  std::byte* run(std::int64_t index) const { return first + index * pitch; }
  std::byte* end() const { return run(runs - 1) + run_bytes; }
  /// The lowest byte that both hold, or null.
  std::byte* first_shared_with(const Footprint& other) const;
};

/// Tells of operands that the 910 uses in several passes, and that must therefore be apart.
void check_operands_are_apart(const Call& call);
/// Tells of a destination that overwrites a part of `src` before the chip, going from first to last, has read it.
void check_source_is_read_first(const Call& call, const machine::Region& dst, const machine::Region& src);

}  // namespace tilepod::front::vector
