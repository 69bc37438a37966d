#include "check/allocation.hpp"

#include <fmt/core.h>

namespace tilepod::check {

const std::pair<const std::int64_t, Allocation::Part>* Allocation::part_at(std::int64_t offset) const {
  const auto after = parts.upper_bound(offset);
  if (after == parts.begin()) return nullptr;
  const auto& part = *std::prev(after);
  return offset < part.first + part.second.bytes ? &part : nullptr;
}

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
  if (const auto* part = part_at(offset)) {
    return fmt::format("the {} of rank {} (byte {} of the {}-byte buffer made at {})", noun, facts.rank,
                       offset - part->first, part->second.bytes, findings.place_of(part->second.site));
  }
  return fmt::format("the {} of rank {} (made at {})", noun, facts.rank, place);
}

}  // namespace tilepod::check
