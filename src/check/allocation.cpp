#include "check/allocation.hpp"

#include <fmt/core.h>

namespace tilepod::check {

std::string Allocation::text(const Findings& findings) const {
  const std::string place = findings.place_of(made->call.site);
  if (is_window()) return fmt::format("the window of rank {} (made at {})", facts.rank, place);
  return fmt::format("the {}-byte {}allocation made at {}", facts.bytes,
                     facts.kind == fabric::BufferKind::PinnedHost ? "host " : "", place);
}

}  // namespace tilepod::check
