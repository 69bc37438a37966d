// Which lines of a device's memory are in its L2. A line stays until a cache's worth of others has come in after its
// last use, and a written line goes to HBM when it leaves.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "timing/op.hpp"

namespace tilepod::timing {

class L2Cache {
 public:
  /// For each line of one buffer: when it was last used, and in the lowest bit whether it was written. Only pages
  /// with a line in the cache are kept for long, so that a huge buffer costs no more than the cache.
  class Stamps {
   public:
    void forget(std::uint64_t first_line, std::uint64_t end_line);

   private:
    friend class L2Cache;
    static constexpr std::size_t kPageLines = 1024;
    using Page = std::array<std::uint32_t, kPageLines>;

    std::vector<std::unique_ptr<Page>> pages_;
    std::vector<std::size_t> kept_;  // their numbers
    std::size_t next_to_review_ = 0;
  };

  struct Traffic {
    std::uint32_t lines_fetched = 0;
    std::uint32_t lines_written_back = 0;
  };

  L2Cache(std::uint64_t bytes, std::uint32_t line_bytes);

  Traffic access(Stamps& stamps, const Op& op);

 private:
  struct Written {
    std::uint32_t stamp;
    std::uint32_t lines;
  };

  Stamps::Page& new_page(Stamps& stamps, std::size_t number) const;
  std::uint32_t age(std::uint32_t stamp) const { return stamp == 0 ? UINT32_MAX : (now_ - (stamp & ~1U)) / 2; }

  std::uint32_t capacity_;  // in lines
  int line_shift_;
  std::uint32_t now_ = 2;  // twice the lines that have come in
  std::deque<Written> written_;
};

}  // namespace tilepod::timing
