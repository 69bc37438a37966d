#include "timing/l2_cache.hpp"

#include <bit>

namespace tilepod::timing {

L2Cache::L2Cache(std::uint64_t bytes, std::uint32_t line_bytes)
    : capacity_(bytes / line_bytes), line_shift_(std::countr_zero(line_bytes)) {}

L2Cache::Traffic L2Cache::access(Stamps& stamps, const Op& op) {
  const std::uint64_t last_line = (op.end() - 1) >> line_shift_;
  if (stamps.size() <= last_line) stamps.resize(last_line + last_line / 2 + 1);
  const bool writes = !op.reads();
  // Most loads of a GEMM repeat a tile that another core has just loaded, and need no walk over their rows.
  const auto is_fresh = [&](std::uint64_t offset) { return age(stamps[offset >> line_shift_]) < capacity_ / 8; };
  const std::uint64_t middle = op.amount + std::uint64_t{op.rows / 2} * op.pitch + op.row_bytes / 2;
  if (!writes && is_fresh(op.amount) && is_fresh(middle) && is_fresh(op.end() - 1)) return {};

  std::uint64_t missed = 0;
  std::uint64_t dirtied = 0;
  for (std::uint64_t row = 0, offset = op.amount; row < op.rows; ++row, offset += op.pitch) {
    for (std::uint64_t line = offset >> line_shift_; line <= (offset + op.row_bytes - 1) >> line_shift_; ++line) {
      const bool is_held = age(stamps[line]) < capacity_;
      const bool was_written = is_held && (stamps[line] & 1) != 0;
      missed += is_held ? 0 : 1;
      dirtied += writes && !was_written ? 1 : 0;
      if (op.has(kBypassesL2)) continue;
      now_ += is_held ? 0 : 2;
      stamps[line] = now_ | (writes || was_written ? 1 : 0);
    }
  }
  if (dirtied > 0) written_.push_back({now_, dirtied});
  Traffic traffic{writes ? 0 : missed};
  for (; !written_.empty() && age(written_.front().stamp) >= capacity_; written_.pop_front()) {
    traffic.lines_written_back += written_.front().lines;
  }
  return traffic;
}

}  // namespace tilepod::timing
