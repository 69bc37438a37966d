// The intrinsics that set and read registers.
#include "tilepod/intrinsics/registers.hpp"
#include "front/intrinsics/call.hpp"
#include "tilepod/intrinsics/registers_910.hpp"

namespace tilepod::intrinsics {

// Setting a register is no step of any pipe, so the listeners need not hear of it.
#define TILEPOD_SET(...) isa::issue(isa::calling_core(__func__, TILEPOD_CALLER), isa::SetRegister{__VA_ARGS__})

void set_ctrl(uint64_t word) { TILEPOD_SET(Register::Control, word); }
int64_t get_ctrl() { return static_cast<int64_t>(TILEPOD_THIS_INTRINSIC.value_of(Register::Control)); }
void set_mask_count() { TILEPOD_SET(Register::Control, isa::kCounterMode, isa::kCounterMode); }
void set_mask_norm() { TILEPOD_SET(Register::Control, 0, isa::kCounterMode); }

void set_vector_mask(uint64_t high, uint64_t low) {
  TILEPOD_SET(Register::MaskHigh, high);
  TILEPOD_SET(Register::MaskLow, low);
}

#define TILEPOD_ROW(name, Kind, value) \
  void name() { TILEPOD_SET(register_of(isa::Kind::value), static_cast<uint64_t>(isa::Kind::value)); }
constexpr Register register_of(isa::AtomicType /*type*/) { return Register::AtomicType; }
constexpr Register register_of(isa::Combination /*how*/) { return Register::AtomicOperation; }
TILEPOD_ATOMIC_SETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name, which) \
  void name(uint64_t word) { TILEPOD_SET(Register::which, word); }
TILEPOD_WORD_SETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name, which) \
  int64_t name() { return static_cast<int64_t>(TILEPOD_THIS_INTRINSIC.value_of(Register::which)); }
TILEPOD_WORD_GETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW

void set_st_atomic_cfg(uint64_t word) { TILEPOD_SET(Register::ScalarAtomic, word); }
void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation) {
  TILEPOD_SET(Register::ScalarAtomic, static_cast<uint64_t>(type | operation << 3));
}

void set_deqscale(half factor) { TILEPOD_SET(Register::DeqScale, bits_of_element<float>(factor)); }
void set_deqscale_word(uint64_t word) { TILEPOD_SET(Register::DeqScale, word); }

void set_va_reg_sb(ub_addr8_t name, const uint64_t* addresses) {
  const Call call = TILEPOD_THIS_INTRINSIC;
  const std::int64_t first = static_cast<int>(Register::BlockAddresses) + 8 * call.field("the register", name, 3);
  for (int index = 0; index < 8; ++index)
    call.issue(isa::SetRegister{static_cast<Register>(first + index), addresses[index]});
}

void set_cmpmask(const void* src) { TILEPOD_THIS_INTRINSIC.issue(isa::MoveCompareBits{address_of(src), true}); }
void get_cmpmask(void* dst) { TILEPOD_THIS_INTRINSIC.issue(isa::MoveCompareBits{address_of(dst), false}); }

#undef TILEPOD_SET

}  // namespace tilepod::intrinsics
