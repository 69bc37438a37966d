// PyTorch's own operators, which the model does not time.
#pragma once

#include <map>
#include <set>

#include "chip/chip.hpp"
#include "events/event.hpp"
#include "report/profile.hpp"

namespace tilepod::timing {

class TorchOperators {
 public:
  /// `launches` is how many kernels the host has launched so far.
  void take(const events::Operator& work, int rank, std::uint32_t site, std::uint64_t launches);
  /// Adds a note that they are not timed, and advice on repeated casts.
  void add_to(report::Profile& profile, const chip::Chip& chip) const;

 private:
  /// The format casts of one line on one rank.
  struct Casts {
    std::set<std::uint64_t> digests;
    std::uint64_t launches = 0;  // at the last one
    std::int64_t bytes = 0;
    int count = 0;
    int of_same_data = 0;  // as an earlier one, with a launch in between
    int of_same_size = 0;  // as the one before, likewise
  };

  std::uint64_t count_ = 0;
  std::map<std::pair<std::uint32_t, int>, Casts> casts_;
};

}  // namespace tilepod::timing
