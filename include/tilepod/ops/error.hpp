// How the host side of an operator fails.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace tilepod::ops {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace internal {

/// Text or a whole number. Joining strings at each call would be a third of a small program's compile time.
struct MessagePart {
  MessagePart(const char* words) : text(words) {}
  MessagePart(const std::string& words) : text(words.c_str()) {}
  template <typename Number, typename = std::enable_if_t<std::is_integral_v<Number>>>
  MessagePart(Number value) : number(value), is_signed(std::is_signed_v<Number>) {}

  const char* text = nullptr;
  long long number = 0;
  bool is_signed = false;
};

[[noreturn]] __attribute__((cold, noinline)) inline void throw_joined(std::initializer_list<MessagePart> parts) {
  std::string message;
  for (const MessagePart& part : parts) {
    char digits[24];
    std::snprintf(digits, sizeof digits, part.is_signed ? "%lld" : "%llu", part.number);
    message.append(part.text != nullptr ? part.text : digits);
  }
  throw Error(message);
}

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw_joined({MessagePart(parts)...});
}

}  // namespace internal

/// For the result of an ACL, runtime or HCCL call.
inline void check(int code, const char* call) {
  if (code != 0) internal::refuse(call, " failed with ", code);
}

}  // namespace tilepod::ops
