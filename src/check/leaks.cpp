#include "check/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/counted.hpp"

namespace tilepod::check {

void Leaks::add_if_leaked(const Allocation& allocation, const Findings& findings) {
  if (allocation.freed || allocation.facts.kind != fabric::BufferKind::Device || allocation.facts.is_of_script) return;
  Total& total = by_line_[findings.place_of(allocation.made->call.site)];
  total.bytes += allocation.facts.bytes;
  ++total.allocations;
}

std::string Leaks::summary() const {
  constexpr std::size_t kMostLines = 3;
  if (by_line_.empty()) return {};
  std::vector<std::pair<std::string, Total>> lines(by_line_.begin(), by_line_.end());
  std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second.bytes; });
  Total all;
  std::string largest;
  for (std::size_t index = 0; const auto& [line, total] : lines) {
    all = {all.bytes + total.bytes, all.allocations + total.allocations};
    if (index++ < kMostLines) largest += fmt::format("{}{} from {}", largest.empty() ? "" : ", ", total.bytes, line);
  }
  if (lines.size() > kMostLines) largest += fmt::format(", and the rest from {} more", lines.size() - kMostLines);
  return fmt::format("aclrtFree never freed {} bytes of device memory, in {}: {}", all.bytes,
                     report::counted(all.allocations, "allocation"), largest);
}

}  // namespace tilepod::check
