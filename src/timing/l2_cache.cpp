#include "timing/l2_cache.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilepod::timing {
namespace {

constexpr std::uint32_t kNeverUsed = 0;

}  // namespace

L2Cache::L2Cache(std::uint64_t bytes, std::uint32_t line_bytes)
    : capacity_(bytes / line_bytes), line_shift_(std::countr_zero(line_bytes)) {}

void L2Cache::Stamps::forget(std::uint64_t first_line, std::uint64_t end_line) {
  for (std::uint64_t line = first_line; line < std::min(end_line, pages_.size() * kPageLines); ++line) {
    if (Page* page = pages_[line / kPageLines].get()) (*page)[line % kPageLines] = 0;
  }
}

L2Cache::Stamps::Page& L2Cache::new_page(Stamps& stamps, std::size_t number) const {
  constexpr int kPagesReviewed = 2;
  const auto has_left = [this](std::uint32_t stamp) { return age(stamp) >= capacity_; };
  for (int review = 0; review < kPagesReviewed && stamps.kept_.size() > capacity_ / Stamps::kPageLines; ++review) {
    std::size_t& old = stamps.kept_[stamps.next_to_review_++ % stamps.kept_.size()];
    if (!std::ranges::all_of(*stamps.pages_[old], has_left)) continue;
    stamps.pages_[number] = std::move(stamps.pages_[std::exchange(old, number)]);
    return *stamps.pages_[number] = {};
  }
  stamps.kept_.push_back(number);
  return *(stamps.pages_[number] = std::make_unique<Stamps::Page>());
}

L2Cache::Traffic L2Cache::access(Stamps& stamps, const Op& op) {
  const std::uint64_t last_line = (op.end() - 1) >> line_shift_;
  constexpr std::size_t kPageLines = Stamps::kPageLines;
  if (stamps.pages_.size() <= last_line / kPageLines) stamps.pages_.resize(last_line / kPageLines + 1);
  const bool writes = !op.reads();
  // Most loads of a GEMM repeat a tile that another core has just loaded, and need no walk over their rows.
  const auto stamp_at = [&](std::uint64_t offset) {
    const Stamps::Page* page = stamps.pages_[(offset >> line_shift_) / kPageLines].get();
    return page != nullptr ? &(*page)[(offset >> line_shift_) % kPageLines] : &kNeverUsed;
  };
  const std::uint64_t middle = op.amount + std::uint64_t{op.rows / 2} * op.pitch + op.row_bytes / 2;
  const std::uint32_t oldest =
      std::max({age(*stamp_at(op.amount)), age(*stamp_at(middle)), age(*stamp_at(op.end() - 1))});
  if (!writes && oldest < capacity_ / 8) return {};

  // Each row's stamps lie in another line of this machine's cache.
  for (std::uint64_t row = 0; row < op.rows; ++row) __builtin_prefetch(stamp_at(op.amount + row * op.pitch));
  std::uint32_t missed = 0;
  std::uint32_t dirtied = 0;
  for (std::uint64_t row = 0, offset = op.amount; row < op.rows; ++row, offset += op.pitch) {
    for (std::uint64_t line = offset >> line_shift_; line <= (offset + op.row_bytes - 1) >> line_shift_; ++line) {
      Stamps::Page* page = stamps.pages_[line / kPageLines].get();
      std::uint32_t& stamp = (page != nullptr ? *page : new_page(stamps, line / kPageLines))[line % kPageLines];
      const bool is_held = age(stamp) < capacity_;
      const bool was_written = is_held && (stamp & 1) != 0;
      missed += is_held ? 0 : 1;
      dirtied += writes && !was_written ? 1 : 0;
      if (op.has(kBypassesL2)) continue;
      now_ += is_held ? 0 : 2;
      stamp = now_ | (writes || was_written ? 1 : 0);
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
