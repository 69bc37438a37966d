// A number with its noun.
#pragma once

#include <fmt/core.h>

namespace tilepod::report {

inline std::string counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tilepod::report
