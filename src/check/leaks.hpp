// Device memory that a program has never freed.
#pragma once

#include "check/allocation.hpp"

namespace tilepod::check {

class Leaks {
 public:
  /// For each allocation that is left when its program ends.
  void add_if_leaked(const Allocation& allocation, const Findings& findings);
  /// Empty if there are none.
  std::string summary() const;

 private:
  struct Total {
    std::uint64_t bytes = 0;
    std::uint64_t allocations = 0;
  };

  std::map<std::string, Total> by_line_;
};

}  // namespace tilepod::check
