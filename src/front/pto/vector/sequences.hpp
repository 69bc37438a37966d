// On the 910 a vector instruction is a sequence of intrinsics. This is what a kernel can notice of that sequence.
#pragma once

#include <cstdint>

namespace tilepod::front::vector {

class Call;

struct Sequence {
  enum class Mask : std::uint8_t {
    Assumed,      // it counts on normal mode, and for whole repeats on a full mask
    ModeAssumed,  // it counts on normal mode only
    Restored,     // it sets its own, and leaves a full one
    Unused,
  };
  /// "Flags" are (V, S, 0) and then (S, V, 0), which drain the vector unit.
  enum class Sync : std::uint8_t {
    None,
    FlagToScalarBefore,
    FlagFromScalarBefore,
    FlagsBefore,
    ScalarLoopBetweenFlags,
    FlagsAfter,
    BarrierAfter,
  };

  Mask mask = Mask::Unused;
  Sync sync = Sync::None;
};

Sequence sequence_of(const Call& call);
/// These issue the steps on both sides of the instruction's work.
void begin_sequence(Call& call, Sequence sequence);
void end_sequence(Call& call, Sequence sequence);

/// Whether TROWEXPAND is one broadcast, which takes its values side by side.
bool is_one_broadcast(const Call& call);
/// Whether TTRANS moves whole groups of rows through its tile for scratch, and not single elements.
bool transposes_in_groups(const Call& call);

}  // namespace tilepod::front::vector
