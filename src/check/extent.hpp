// A set of bytes: equal runs at a fixed pitch.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace tilepod::check {

struct Range {
  std::int64_t begin;
  std::int64_t end;

  std::int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// Always in normal form: a single run, or runs with gaps between them, in rising order.
class Extent {
 public:
  Extent(std::int64_t offset, std::int64_t run_bytes, std::int64_t runs = 1, std::int64_t pitch = 0);
  explicit Extent(Range range) : Extent(range.begin, range.size()) {}

  std::int64_t runs() const { return runs_; }
  /// 0 for a single run.
  std::int64_t pitch() const { return pitch_; }
  Range run(std::int64_t index) const { return {offset_ + index * pitch_, offset_ + index * pitch_ + run_bytes_}; }
  Range span() const { return {offset_, run(runs_ - 1).end}; }
  std::int64_t bytes() const { return runs_ * run_bytes_; }

  /// The first run that ends after `offset`; `runs()` if there is none.
  std::int64_t first_run_after(std::int64_t offset) const;
  /// The lowest stretch of bytes that both hold.
  std::optional<Range> overlap(const Extent& other) const;
  /// May say no where the two have different pitches.
  bool covers(const Extent& other) const;
  /// "bytes 0 to 63", "16 rows of 64 bytes, 256 apart, from byte 0".
  std::string text() const;

  auto operator<=>(const Extent&) const = default;

 private:
  std::int64_t offset_;
  std::int64_t run_bytes_;
  std::int64_t runs_;
  std::int64_t pitch_;
};

}  // namespace tilepod::check
