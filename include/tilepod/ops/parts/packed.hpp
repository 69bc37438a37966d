// A kernel's arguments must be plain old data, which a struct with default values is not.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

/// The bytes of a `T`.
template <typename T>
struct Packed {
  static_assert(std::is_trivially_copyable_v<T>, "Packed: the type must be trivially copyable");

  OPS_HOST_AND_DEVICE const T& get() const { return *reinterpret_cast<const T*>(bytes); }

  alignas(T) unsigned char bytes[sizeof(T)];
};

template <typename T>
Packed<T> pack(const T& value) {
  return __builtin_bit_cast(Packed<T>, value);
}

}  // namespace tilepod::ops
