// Hazards between the pipes of one core on its own buffers.
#pragma once

#include "check/pipe_rules.hpp"

namespace tilepod::check {

using events::Space;

inline constexpr int kTileSpaces = static_cast<int>(Space::Global);

class TileBuffers {
 public:
  void access(const Timeline& core, Space space, const Touch& touch, Findings& findings);

 private:
  std::array<std::vector<KeptTouch>, kTileSpaces> in_flight_;
};

}  // namespace tilepod::check
