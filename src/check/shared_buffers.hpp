// The buffers that the cores of a block share on the 950: the cube core writes their UB, and they write its L1.
#pragma once

#include "check/pipe_rules.hpp"

namespace tilepod::check {

class SharedBuffers {
 public:
  /// `owner` is an isa::Operand::core. Hazards within one core are left to TileBuffers.
  void access(int owner, bool is_own, const Touch& touch, Findings& findings);
  /// What others have written into the owner's buffer since it last asked.
  std::vector<Extent> take_written(int owner) { return std::exchange(buffers_.at(owner).written_by_others, {}); }

  int cores_ended = 0;

 private:
  struct Buffer {
    std::vector<KeptTouch> accesses;
    std::vector<Extent> written_by_others;
  };

  std::array<Buffer, 3> buffers_;
};

}  // namespace tilepod::check
