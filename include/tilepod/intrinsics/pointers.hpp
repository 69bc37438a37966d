// Pointers into a core's buffers. On the chip they are offsets, and here the scalar unit must be able to follow them.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

/// Where that offset lies in the core's UB. A pointer that lies there already stays, and the low 32 bits always do.
uint64_t get_imm(uint64_t address) __attribute__((const));

template <typename T>
TILEPOD_INLINE T __cce_get_tile_ptr(T pointer) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(get_imm(reinterpret_cast<uint64_t>(pointer)));
  } else {
    return pointer;
  }
}

/// `tilepod cc` puts this between a cast to a `__ubuf__` pointer and its operand.
class UbAddress {
 public:
  TILEPOD_INLINE UbAddress(const volatile void* pointer) : address_(reinterpret_cast<uint64_t>(pointer)) {}
  template <typename Integer, std::enable_if_t<std::is_convertible_v<Integer, uint64_t>, int> = 0>
  TILEPOD_INLINE UbAddress(Integer offset) : address_(get_imm(static_cast<uint64_t>(offset))) {}

  template <typename T>
  TILEPOD_INLINE operator T*() const {
    return reinterpret_cast<T*>(address_);
  }

 private:
  uint64_t address_;
};

/// The same, in place of a `reinterpret_cast`.
template <typename Pointer>
TILEPOD_INLINE Pointer ub_cast(UbAddress address) {
  return address;
}

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop
