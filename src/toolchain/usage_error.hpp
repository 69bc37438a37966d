#pragma once

#include <stdexcept>

namespace tilepod::toolchain {

/// Bad usage or input. The message is for the user.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tilepod::toolchain
