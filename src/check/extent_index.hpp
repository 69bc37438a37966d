// Values by extent, found in a time that follows how many lie near the bytes asked for, and not how many there are.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "check/extent.hpp"

namespace tilepod::check {

template <typename Value>
class ExtentIndex {
 public:
  std::vector<Value>& at(const Extent& extent) {
    const Size size{bits_of(extent.span().size()), extent.pitch(),
                    extent.runs() > 1 ? bits_of(extent.run(0).size()) : 0};
    const std::int64_t begin = extent.span().begin;
    return by_size_[size][size.pitch == 0 ? Place{0, begin, extent}
                                          : Place{begin >> size.span_bits, column_of(begin, size.pitch), extent}];
  }

  /// Calls `visit(extent, value)` once for each value whose extent meets `wanted`, and for some others. Removes those
  /// for which it returns true.
  template <typename Visit>
  void sweep(const Extent& wanted, Visit visit) {
    for (auto& [size, entries] : by_size_) {
      size.pitch == 0 ? sweep_runs(size, entries, wanted, visit) : sweep_tiles(size, entries, wanted, visit);
    }
    if (by_size_.size() > kFewSizes) std::erase_if(by_size_, [](const auto& sized) { return sized.second.empty(); });
  }

 private:
  static constexpr std::size_t kFewSizes = 8;

  /// Extents are grouped by size, so that a search knows how far before the wanted bytes one may start.
  struct Size {
    int span_bits;
    std::int64_t pitch;
    int run_bits;

    auto operator<=>(const Size&) const = default;
  };
  /// Tiles of a matrix are kept in bands of rows. Single runs all lie in one, with their offsets as columns.
  struct Place {
    std::int64_t band;
    std::int64_t column;
    Extent extent;

    auto operator<=>(const Place&) const = default;
  };
  using Entries = std::map<Place, std::vector<Value>>;
  using Iterator = typename Entries::iterator;

  static int bits_of(std::int64_t count) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))); }
  static std::int64_t column_of(std::int64_t offset, std::int64_t pitch) { return (offset % pitch + pitch) % pitch; }
  static Iterator first_from(Entries& entries, std::int64_t band, std::int64_t column) {
    return entries.lower_bound({band, column, Extent(INT64_MIN / 2, 1)});
  }

  template <typename Visit>
  static Iterator visit_entry(Entries& entries, Iterator entry, Range span, Visit& visit) {
    const Extent& extent = entry->first.extent;
    if (extent.span().end > span.begin && extent.span().begin < span.end)
      std::erase_if(entry->second, [&](Value& value) { return visit(extent, value); });
    return entry->second.empty() ? entries.erase(entry) : std::next(entry);
  }

  template <typename Visit>
  static void sweep_runs(const Size& size, Entries& entries, const Extent& wanted, Visit& visit) {
    const std::int64_t reach = std::int64_t{1} << size.span_bits;
    const Range span = wanted.span();
    for (auto entry = first_from(entries, 0, span.begin - reach);
         entry != entries.end() && entry->first.column < span.end;) {
      const std::int64_t earliest = wanted.run(wanted.first_run_after(entry->first.column)).begin - reach;
      entry =
          entry->first.column < earliest ? first_from(entries, 0, earliest) : visit_entry(entries, entry, span, visit);
    }
  }

  template <typename Visit>
  static void sweep_tiles(const Size& size, Entries& entries, const Extent& wanted, Visit& visit) {
    const Range span = wanted.span();
    const std::int64_t reach = std::int64_t{1} << size.run_bits;
    // The columns at which a tile may start. They go on from 0 after the last.
    const std::int64_t count =
        wanted.pitch() % size.pitch == 0 ? std::min(wanted.run(0).size() + reach, size.pitch) : size.pitch;
    const std::int64_t first = count == size.pitch ? 0 : column_of(span.begin - reach, size.pitch);
    const std::int64_t last_band = span.end >> size.span_bits;
    auto entry = first_from(entries, (span.begin >> size.span_bits) - 1, 0);
    while (entry != entries.end() && entry->first.band <= last_band) {
      const std::int64_t band = entry->first.band;
      const std::int64_t column = entry->first.column;
      if (column_of(column - first, size.pitch) < count) {
        entry = visit_entry(entries, entry, span, visit);
      } else {
        entry = column < first ? first_from(entries, band, first) : first_from(entries, band + 1, 0);
      }
    }
  }

  std::map<Size, Entries> by_size_;
};

}  // namespace tilepod::check
