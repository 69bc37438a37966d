// What the three forms of a vector call mean for the core's mask, the repeats and the operands.
#pragma once

#include "ascend_c/entries/vector.hpp"
#include "front/ascend_c/call.hpp"

namespace tilepod::ascend_c {

inline void set_mask(Core& core, std::uint64_t high, std::uint64_t low) {
  core.registers.set(Register::MaskHigh, high);
  core.registers.set(Register::MaskLow, low);
}

inline void set_counter_mode(Core& core, bool counts) {
  core.registers.set(Register::Control, counts ? isa::kCounterMode : std::uint64_t{0}, isa::kCounterMode);
}

inline void rest_mask(Core& core) {
  set_counter_mode(core, false);
  set_mask(core, ~std::uint64_t{0}, ~std::uint64_t{0});
}

/// Sets the mask for one call. A call with a count leaves it at rest, and the others as they have set it.
class Masked {
 public:
  /// `widest` is the operand that decides how many elements a repeat has.
  Masked(const Call& call, const Extent& extent, const Pitches& pitches, const Tensor& widest)
      : call_(call), form_(extent.form), pitches_(pitches), widest_bits_(widest.element_bits()) {
    Core& core = call.core;
    if (form_ == Extent::Form::Count) set_counter_mode(core, true);
    const bool counts = core.registers.has(isa::kCounterMode);
    if (form_ == Extent::Form::Count && static_cast<std::int64_t>(extent.low) < 0) [[unlikely]]
      core.fail("the count is {}", static_cast<std::int64_t>(extent.low));
    if (form_ == Extent::Form::First && !counts) {
      set_mask(core, isa::high_mask_of(extent.low), isa::lowest_bits(extent.low));
    } else if (form_ != Extent::Form::AsSet && form_ != Extent::Form::CountAsSet) {
      set_mask(core, extent.high, extent.low);
    }
    repeats_ = call.field("repeatTime", extent.repeats, 8, !counts);
  }

  ~Masked() {
    if (form_ == Extent::Form::Count) rest_mask(call_.core);
  }

  std::int64_t repeats() const { return repeats_; }
  bool is_counted() const { return form_ <= Extent::Form::CountAsSet; }

  isa::VectorOperand dst(const Tensor& tensor) const { return operand(tensor, 0, "the destination"); }
  isa::VectorOperand a(const Tensor& tensor) const { return operand(tensor, 1, "the source"); }
  isa::VectorOperand b(const Tensor& tensor) const { return operand(tensor, 2, "the second source"); }

 private:
  isa::VectorOperand operand(const Tensor& tensor, int index, const char* role) const {
    call_.expect(tensor, role, Space::Ub);
    if (!is_counted())
      return {tensor.address, tensor.element, pitches_.block[index], pitches_.repeat[index], tensor.is_int4};
    return {tensor.address, tensor.element, 1, isa::kBlocksInRepeat * tensor.element_bits() / widest_bits_,
            tensor.is_int4};
  }

  const Call& call_;
  Extent::Form form_;
  Pitches pitches_;
  std::int64_t widest_bits_;
  std::int64_t repeats_ = 0;
};

inline const Tensor& wider_of(const Tensor& one, const Tensor& other) {
  return one.element_bits() >= other.element_bits() ? one : other;
}

constexpr Rounding rounding_of(AscendC::RoundMode mode) {
  using enum Rounding;
  constexpr std::array kByMode = {NearestEven, NearestEven, Floor, Ceil, NearestAway, Truncate, Odd};
  return kByMode.at(static_cast<int>(mode));
}

}  // namespace tilepod::ascend_c
