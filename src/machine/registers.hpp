// The values of a core's registers, and which of them an earlier kernel has left.
#pragma once

#include <algorithm>
#include <array>
#include "runtime/leftovers.hpp"
#include "tilepod/isa/registers.hpp"

namespace tilepod::machine {

class Registers {
 public:
  using Register = isa::Register;

  /// What an operation takes along at its issue. The registers behind them belong to the vector unit.
  struct Settings {
    std::array<std::uint64_t, static_cast<int>(Register::CompareLow)> values;
    unsigned inherited;
  };

  Registers() { std::ranges::copy(kAtRest, values_.begin()); }

  std::uint64_t operator[](Register name) const { return values_[static_cast<int>(name)]; }
  bool has(isa::ControlBit bit) const { return ((*this)[Register::Control] & bit) != 0; }
  bool admits_everything() const {
    return !has(isa::kCounterMode) && ((*this)[Register::MaskLow] & (*this)[Register::MaskHigh]) == kAll;
  }
  isa::AtomicType atomic_type() const { return static_cast<isa::AtomicType>((*this)[Register::AtomicType]); }

  void set(Register name, std::uint64_t value, std::uint64_t bits = kAll) {
    std::uint64_t& held = values_[static_cast<int>(name)];
    held = (held & ~bits) | (value & bits);
    if (name <= Register::AtomicOperation && (name != Register::Control || (bits & isa::kCounterMode) != 0))
      inherited_ &= ~bit_of(name);
  }

  Settings settings() const {
    Settings now{{}, inherited_};
    std::copy_n(values_.begin(), now.values.size(), now.values.begin());
    return now;
  }

  void take(const Settings& given) {
    std::ranges::copy(given.values, values_.begin());
    inherited_ = given.inherited;
  }

  /// Whether the register still holds something unusual from `earlier_kernel`.
  bool is_inherited(Register name) const { return (inherited_ & bit_of(name)) != 0; }
  const std::string& earlier_kernel() const { return earlier_kernel_; }

  void inherit(runtime::LeftRegisters left) {
    for (std::size_t index = 0; index < kAtRest.size(); ++index) {
      values_[index] = left.values[index];
      if (values_[index] != kAtRest[index]) inherited_ |= 1U << index;
    }
    earlier_kernel_ = std::move(left.kernel);
  }

  /// What outlives the kernel. Nothing if the next could not tell.
  std::optional<runtime::LeftRegisters> leftover() const {
    if (admits_everything() && atomic_type() == isa::AtomicType::None && (*this)[Register::AtomicOperation] == 0)
      return {};
    runtime::LeftRegisters left{{}, inherited_ != 0 ? earlier_kernel_ : ""};
    std::copy_n(values_.begin(), left.values.size(), left.values.begin());
    left.values[0] = kAtRest[0] | (values_[0] & isa::kCounterMode);
    return left;
  }

  /// The vector unit has written a result, and the scalar unit has not waited for it since.
  bool has_result_in_flight = false;

 private:
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  static constexpr decltype(runtime::LeftRegisters::values) kAtRest = {isa::kHalfKeepsInfinity, kAll, kAll, 0, 0};

  static unsigned bit_of(Register name) { return 1U << static_cast<int>(name); }

  std::array<std::uint64_t, isa::kRegisters> values_{};
  unsigned inherited_ = 0;
  std::string earlier_kernel_;
};

}  // namespace tilepod::machine
