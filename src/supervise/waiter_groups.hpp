// Shortens a list of waiters to what a person can read.
#pragma once

#include <string>
#include <vector>

namespace tilepod::supervise {

struct Waiter {
  int rank;
  std::string name;      // "block 3 (cube) of gemm"; empty for a whole rank
  std::string place;     // may be empty
  std::string activity;  // completes a sentence
  std::string launch;    // a script's line, or empty
};

/// A line for each waiter, or for several that wait alike. Those come first that the others are likely to wait for.
std::string text_of(std::vector<Waiter> waiters);

}  // namespace tilepod::supervise
