// The kinds of mistake that tilepod names.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tilepod::events {

enum class Fault : std::uint8_t {
  Deadlock,
  Race,
  PipeHazard,
  StaleRead,
  UnflushedWrite,
  FalseSharing,
  SignalResidue,
  UnbalancedFlag,
  OutOfBounds,
  Misaligned,
  UseAfterFree,
  Uninitialized,
  Overflow,
  Misuse,
  MissingFence,
};

inline constexpr std::array<std::string_view, 15> kFaultNames = {
    "deadlock",       "race",           "pipe-hazard",     "stale-read",    "unflushed-write",
    "false-sharing",  "signal-residue", "unbalanced-flag", "out-of-bounds", "misaligned",
    "use-after-free", "uninitialized",  "overflow",        "misuse",        "missing-fence"};

constexpr std::string_view name_of(Fault fault) { return kFaultNames[static_cast<int>(fault)]; }

/// In a list of waiters, these mark the cause of the others' waits.
inline constexpr std::string_view kWaitsForCore = "wait for a free core";
inline constexpr std::string_view kHoldsTheCore = "which holds the core at";
inline constexpr std::string_view kPipeIsHeldUp = "one of its pipes is held up";

/// A broken rule, as it is told.
struct Violation {
  Fault kind;
  std::string cause;
  std::string cure = {};  // empty for the usual one of its kind

  /// The cause. For a bad address it starts with the kind.
  std::string message() const {
    if (kind == Fault::OutOfBounds) return "out of bounds: " + cause;
    if (kind == Fault::UseAfterFree) return "use after free: " + cause;
    return kind == Fault::Misaligned ? "misaligned: " + cause : cause;
  }
  /// With the cure, for a job that is not checked.
  std::string text() const { return cure.empty() ? message() : message() + "; " + cure; }
};

}  // namespace tilepod::events
