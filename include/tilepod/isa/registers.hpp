// A core's registers. An operation takes their values when it is issued, so setting one needs no flag.
#pragma once

#include "tilepod/isa/operand.hpp"

namespace tilepod::isa {

enum class Register : std::uint8_t {
  // These outlive the kernel; of Control, only kCounterMode does.
  Control,
  MaskLow,
  MaskHigh,
  AtomicType,       // an AtomicType
  AtomicOperation,  // a Combination
  // These start anew.
  ScalarAtomic,
  PadValue,
  NdParameters,
  QuantScale,
  FixpipeTables,
  FirstImage,
  SecondImage,
  ImagePadding,
  ImageBoundary,
  UnfoldRepeats,
  DeqScale,
  CompareLow,
  CompareHigh,
  // The vector unit's results, which the scalar unit may read after a flag from PIPE_V.
  KeptCount,
  MergeCounts,
  Sum,
  Extreme,
  /// Eight registers of eight block addresses each start here.
  BlockAddresses,
};

inline constexpr int kRegisters = static_cast<int>(Register::BlockAddresses) + 64;

/// Register::FixpipeTables gives the address of a table of scales in units of this many bytes.
inline constexpr std::int64_t kScaleTableUnit = 128;

enum ControlBit : std::uint64_t {
  kHf32 = std::uint64_t{1} << 46,
  kHf32TiesAway = std::uint64_t{1} << 47,
  kHalfKeepsInfinity = std::uint64_t{1} << 48,
  kIntegersSaturate = std::uint64_t{1} << 53,
  kCounterMode = std::uint64_t{1} << 56,
  kConversionsWrap = std::uint64_t{1} << 59,
};

enum class AtomicType : std::uint8_t { None, F32, F16, I16, I32, I8, BF16 };
enum class Combination : std::uint8_t { Add, Max, Min };

/// Not for AtomicType::None.
constexpr ElementType element_of(AtomicType type) {
  constexpr ElementType kElements[] = {ElementType::U8,  ElementType::F32, ElementType::F16, ElementType::I16,
                                       ElementType::I32, ElementType::I8,  ElementType::BF16};
  return kElements[static_cast<int>(type)];
}

/// None if the chip cannot combine such elements.
constexpr AtomicType atomic_type_of(ElementType element) {
  for (int type = 1; type <= static_cast<int>(AtomicType::BF16); ++type) {
    if (element_of(static_cast<AtomicType>(type)) == element) return static_cast<AtomicType>(type);
  }
  return AtomicType::None;
}

struct SetRegister {
  Register name;
  std::uint64_t value;
  std::uint64_t bits = ~std::uint64_t{0};  // the others stay
};

struct GetRegister {
  Register name;
};

}  // namespace tilepod::isa
