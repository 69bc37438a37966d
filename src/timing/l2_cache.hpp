// Which lines of a device's memory are in its L2. A line stays until a cache's worth of others has come in after its
// last use, and a written line goes to HBM when it leaves.
#pragma once

#include <deque>

#include "timing/op.hpp"

namespace tilepod::timing {

class L2Cache {
 public:
  /// For each line of one buffer: when it was last used, and in the lowest bit whether it was written.
  using Stamps = std::vector<std::uint32_t>;

  struct Traffic {
    std::uint64_t lines_fetched = 0;
    std::uint64_t lines_written_back = 0;
  };

  L2Cache(std::uint64_t bytes, std::uint32_t line_bytes);

  Traffic access(Stamps& stamps, const Op& op);

 private:
  struct Written {
    std::uint32_t stamp;
    std::uint64_t lines;
  };

  std::uint32_t age(std::uint32_t stamp) const { return stamp == 0 ? UINT32_MAX : (now_ - (stamp & ~1U)) / 2; }

  std::uint32_t capacity_;  // in lines
  int line_shift_;
  std::uint32_t now_ = 2;  // twice the lines that have come in
  std::deque<Written> written_;
};

}  // namespace tilepod::timing
