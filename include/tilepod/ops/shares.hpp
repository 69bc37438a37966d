// How a buffer is shared out among ranks, unevenly. Plain C++.
#pragma once

#include <cstdint>
#include <vector>

namespace tilepod::ops {

/// The elements for each rank, or from each, and where they start. Without offsets they follow each other.
struct Shares {
  std::vector<int64_t> counts;
  std::vector<int64_t> offsets{};
};

}  // namespace tilepod::ops
