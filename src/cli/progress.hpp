// One line that says how long work is getting on, on a terminal only.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

namespace tilepod::cli {

/// An empty text clears the line.
inline void show_progress(std::string_view text) {
  constexpr std::size_t kWidth = 79;
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{}", text.substr(0, kWidth));
}

}  // namespace tilepod::cli
