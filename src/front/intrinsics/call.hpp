// One call of an intrinsic, whose arguments it cuts to the widths of the chip's fields.
#pragma once

#include <fmt/core.h>

#include "tilepod/intrinsics/types.hpp"
#include "tilepod/isa/operations.hpp"

#define TILEPOD_THIS_INTRINSIC (::tilepod::intrinsics::Call(__func__, TILEPOD_CALLER))
/// Defines a member of a family. `signature##_BODY` has what it does with its `call`.
#define TILEPOD_DEFINE(T, signature, ...)     \
  signature(T, __VA_ARGS__) {                 \
    const Call call = TILEPOD_THIS_INTRINSIC; \
    signature##_BODY(T, __VA_ARGS__);         \
  }

namespace tilepod::intrinsics {

using isa::address_of;
using isa::Register;
using isa::Space;

class Call {
 public:
  Call(const char* name, const void* site) : core(isa::begin_instruction(name, site)) {}

  template <typename Operation>
  auto issue(const Operation& operation) const {
    return isa::issue(core, operation);
  }

  std::uint64_t value_of(Register name) const { return issue(isa::GetRegister{name}); }

  /// The low `width` bits. If the others would have made a difference, the program is told.
  std::int64_t field(const char* name, RawField value, int width, bool is_used = true) const {
    const std::int64_t kept = isa::bits_of(value, 0, width);
    if (kept == value || !is_used) [[likely]]
      return kept;
    isa::complain(
        core, fmt::format("{} is {}, but its field has {} bits, so the chip takes it for {}", name, value, width, kept),
        "split the work into several instructions");
    return kept;
  }

  isa::Core& core;
};

/// `void` stands for pairs of 4-bit integers.
template <typename T>
constexpr ElementType element_behind() {
  if constexpr (std::is_void_v<T>) {
    return ElementType::I8;
  } else {
    return element_of<T>();
  }
}

}  // namespace tilepod::intrinsics
