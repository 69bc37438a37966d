#include "check/extent.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tilepod::check {

Extent::Extent(std::int64_t offset, std::int64_t run_bytes, std::int64_t runs, std::int64_t pitch)
    : offset_(std::min(offset, offset + (runs - 1) * pitch)),
      run_bytes_(run_bytes),
      runs_(runs),
      pitch_(std::abs(pitch)) {
  if (runs_ > 1 && pitch_ > run_bytes_) return;
  run_bytes_ += (runs_ - 1) * pitch_;
  runs_ = 1;
  pitch_ = 0;
}

std::int64_t Extent::first_run_after(std::int64_t offset) const {
  if (offset < offset_ + run_bytes_) return 0;
  return runs_ == 1 ? 1 : std::min(runs_, (offset - offset_ - run_bytes_) / pitch_ + 1);
}

std::optional<Range> Extent::overlap(const Extent& other) const {
  // With one pitch the pattern repeats, so if the first runs that face each other miss, all do.
  constexpr int kStepsInAPeriod = 4;
  std::int64_t steps = pitch_ == other.pitch_ ? kStepsInAPeriod : INT64_MAX;
  for (std::int64_t own = first_run_after(other.offset_); own < runs_ && steps-- > 0;) {
    const Range mine = run(own);
    const std::int64_t facing = other.first_run_after(mine.begin);
    if (facing == other.runs_) break;
    const Range theirs = other.run(facing);
    if (theirs.begin < mine.end) return Range{std::max(mine.begin, theirs.begin), std::min(mine.end, theirs.end)};
    own = first_run_after(theirs.begin);
  }
  return std::nullopt;
}

bool Extent::covers(const Extent& other) const {
  if (other.offset_ < offset_ || other.span().end > span().end) return false;
  if (runs_ == 1) return true;
  return (other.runs_ == 1 || other.pitch_ % pitch_ == 0) &&
         (other.offset_ - offset_) % pitch_ + other.run_bytes_ <= run_bytes_;
}

std::string Extent::text() const {
  if (runs_ > 1) return fmt::format("{} rows of {} bytes, {} apart, from byte {}", runs_, run_bytes_, pitch_, offset_);
  return run_bytes_ == 1 ? fmt::format("byte {}", offset_) : fmt::format("bytes {} to {}", offset_, span().end - 1);
}

}  // namespace tilepod::check
