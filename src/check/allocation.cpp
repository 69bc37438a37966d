#include "check/allocation.hpp"

#include <fmt/core.h>

namespace tilepod::check {

void Allocation::add_part(const events::WindowPart& part, std::uint64_t site) {
  parts.erase(parts.lower_bound(part.offset), parts.lower_bound(part.offset + part.bytes));
  parts[part.offset] = {part.bytes, site};
}

std::string Allocation::text(const Findings& findings, std::int64_t offset) const {
  const std::string place = findings.place_of(made->call.site);
  if (!is_window()) {
    return fmt::format("the {}-byte {}allocation made at {}", facts.bytes,
                       facts.kind == fabric::BufferKind::PinnedHost ? "host " : "", place);
  }
  const char* noun = facts.is_heap ? "symmetric heap" : "window";
  if (const auto after = parts.upper_bound(offset); after != parts.begin()) {
    const auto& [begin, part] = *std::prev(after);
    if (offset < begin + part.bytes) {
      return fmt::format("the {} of rank {} (byte {} of the {}-byte buffer made at {})", noun, facts.rank,
                         offset - begin, part.bytes, findings.place_of(part.site));
    }
  }
  return fmt::format("the {} of rank {} (made at {})", noun, facts.rank, place);
}

}  // namespace tilepod::check
