// Bytes of UB that an instruction overwrites unasked. That is a bug only if the kernel still needs them.
#pragma once

#include "check/pipe_rules.hpp"

namespace tilepod::check {

class Overruns {
 public:
  struct Loss {
    ActionPtr cause;
    Extent bytes;      // they held data
    bool is_borrowed;  // by SHMEM; else they lie behind a tile for scratch that is too small
  };

  void note(const Loss& loss);
  /// For every later access to UB.
  void access(const Touch& touch, Findings& findings);

 private:
  std::vector<Loss> losses_;
};

}  // namespace tilepod::check
