// The buffers and pipes of a core, and the units that they count in.
#pragma once

#include <cstdint>

namespace tilepod::isa {

enum class Space : std::uint8_t { Ub, L1, L0A, L0B, L0C, Bias, Scaling, ScalesA, ScalesB, Global };
enum class Pipe : std::uint8_t { S = 0, V = 1, M = 2, Mte1 = 3, Mte2 = 4, Mte3 = 5, All = 6, Fix = 10 };
enum class Comparison : std::uint8_t { Eq, Ne, Gt, Ge, Lt, Le };
enum class CoreSet : std::uint8_t { Vector, Cube, All };

/// The unit flag: a bit for each piece of L0C, through which products and stores hand it over.
enum class UnitFlag : std::uint8_t { Ignore = 0, Keep = 2, Flip = 3 };

inline constexpr std::int64_t kBlockBytes = 32;
inline constexpr std::int64_t kBlocksInRepeat = 8;
inline constexpr std::int64_t kRepeatBytes = kBlocksInRepeat * kBlockBytes;
inline constexpr std::int64_t kFractalRows = 16;
inline constexpr std::int64_t kFractalBytes = kFractalRows * kBlockBytes;
/// In the MX formats, this many neighbours along k share a scale.
inline constexpr std::int64_t kScaledGroup = 32;
/// The 950 keeps the scales of a matrix in L0A or L0B at its offset divided by this.
inline constexpr std::int64_t kBytesPerScale = 16;
/// The 910's library keeps UB from here on for itself.
inline constexpr std::int64_t kStartOfReserve = 184 << 10;
/// The cube unit needs no barrier between products on an accumulator of at least ten fractals.
inline constexpr std::int64_t kSelfOrderingAccumulatorBytes = 10 * 16 * 16 * 4;

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t unit) { return (value + unit - 1) / unit; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) { return divide_up(value, unit) * unit; }

/// A word with its first `count` bits set, or all.
constexpr std::uint64_t lowest_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// The upper word of a vector mask that admits the first `count` elements.
constexpr std::uint64_t high_mask_of(std::uint64_t count) { return count > 64 ? lowest_bits(count - 64) : 0; }

/// The `width` bits of `word` from bit `first` on.
constexpr std::int64_t bits_of(std::uint64_t word, int first, int width) {
  return static_cast<std::int64_t>(word >> first & ((std::uint64_t{1} << width) - 1));
}

constexpr const char* name_of(Space space) {
  constexpr const char* kNames[] = {
      "UB", "L1", "L0A", "L0B", "L0C", "the bias buffer", "the scaling buffer", "L0A's scales", "L0B's scales", "GM"};
  return kNames[static_cast<int>(space)];
}

constexpr const char* name_of(Comparison comparison) {
  constexpr const char* kNames[] = {"==", "!=", ">", ">=", "<", "<="};
  return kNames[static_cast<int>(comparison)];
}

constexpr const char* name_of(Pipe pipe) {
  constexpr const char* kNames[] = {"PIPE_S", "PIPE_V", "PIPE_M", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3", "PIPE_ALL"};
  if (pipe == Pipe::Fix) return "PIPE_FIX";
  return pipe <= Pipe::All ? kNames[static_cast<int>(pipe)] : "an unknown pipe";
}

}  // namespace tilepod::isa
