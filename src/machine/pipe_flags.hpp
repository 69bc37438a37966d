// The flags between the pipes of one core, as they count in program order.
#pragma once

#include <algorithm>
#include <array>
#include "tilepod/isa/units.hpp"

namespace tilepod::machine {

class PipeFlags {
 public:
  /// The ids that programs have. One more stands for the flags that a compiler or the hardware adds.
  static constexpr int kIds = 8;
  static constexpr int kPipes = 7;

  struct Name {
    isa::Pipe source;
    isa::Pipe destination;
    int id;

    bool operator==(const Name&) const = default;
  };

  static int index_of(isa::Pipe pipe) { return std::min(static_cast<int>(pipe), kPipes - 1); }

  /// Its sets less its waits.
  std::int32_t& count(const Name& flag) { return counts_[pair_of(flag.source, flag.destination)][flag.id]; }
  int draw_id(isa::Pipe source, isa::Pipe destination) { return next_ids_[pair_of(source, destination)]++ % kIds; }

 private:
  static int pair_of(isa::Pipe source, isa::Pipe destination) {
    return index_of(source) * kPipes + index_of(destination);
  }

  std::array<std::array<std::int32_t, kIds + 1>, kPipes * kPipes> counts_{};
  std::array<std::uint8_t, kPipes * kPipes> next_ids_{};
};

}  // namespace tilepod::machine
