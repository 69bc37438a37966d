// How the host side of an operator fails.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

namespace tilepod::ops {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace internal {

template <typename Part>
std::string text_of(const Part& part) {
  if constexpr (std::is_arithmetic_v<Part>) {
    return std::to_string(part);
  } else {
    return part;
  }
}

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error((text_of(parts) + ...));
}

}  // namespace internal

/// For the result of an ACL, runtime or HCCL call.
inline void check(int code, const char* call) {
  if (code != 0) internal::refuse(call, " failed with ", code);
}

}  // namespace tilepod::ops
