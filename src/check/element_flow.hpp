// Carries garbage from the elements of one matrix to those of another, whatever their layouts.
#pragma once

#include <vector>

#include "check/byte_set.hpp"
#include "events/event.hpp"

namespace tilepod::check {

struct CarriedGarbage {
  Range first_in_source;
  std::vector<Range> in_destination;  // in rising order
};

/// Nothing if no element of `source` that is missing from `data` reaches the destination.
std::optional<CarriedGarbage> carry_garbage(const events::Matrix& source, const ByteSet& data,
                                            const events::Matrix& destination);

}  // namespace tilepod::check
