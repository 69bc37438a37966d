// Large loads into L1, and on into L0A and L0B, that only note where each fractal lies in global memory. A product
// reads it from there, which saves two copies of every operand.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "machine/region.hpp"
#include "simd/fractals.hpp"
#include "tilepod/isa/moves.hpp"

namespace tilepod::machine {

/// A larger copy is taken for data, and never for flags.
inline constexpr std::size_t kMostPolledBytes = 4096;

/// Fractals are copied after all when anything else touches them, and before their sources may change: before the core
/// writes to the same allocation, and before it signals or waits.
class DeferredLoads {
 public:
  /// Until this is called, every load copies.
  void start() { defers_ = true; }

  /// These return false if the caller has to settle both regions, and copy.
  bool defer_copy(const Region& dst, const Region& src, std::byte* l1);
  bool defer_fractals(const isa::LoadFractals& load, std::byte* dst, const std::byte* src);

  /// `operand` has k along its columns.
  simd::Fractals fractals_of(const Region& operand) const {
    return simd::Fractals(operand.view, is_empty() ? nullptr : &source_of(operand.view.data));
  }

  void settle(const Region& region) {
    if (is_empty()) [[likely]]
      return;
    if (region.space >= isa::Space::L1 && region.space <= isa::Space::L0B && !region.is_empty()) settle(region.span());
  }
  void settle(Region::Span span);
  void settle_all() {
    if (!is_empty()) [[unlikely]]
      copy_all();
  }
  void before_write(const fabric::Buffer* buffer, std::size_t bytes) {
    if (!is_empty() && may_change_sources(buffer, bytes)) [[unlikely]]
      copy_all();
  }

  /// For the debugger: an entry for each fractal from the start of L1, or null.
  const void* table() const { return &sources_; }

 private:
  /// Whole fractals in a buffer.
  struct Grid {
    const std::byte* first;
    std::int64_t down;
    std::int64_t across;

    const std::byte* at(std::int64_t row, std::int64_t col) const { return first + row * down + col * across; }
  };

  static std::optional<Grid> grid_of(const Region& region);

  bool is_empty() const { return allocations_.empty(); }
  simd::FractalSource& source_of(const std::byte* fractal) const {
    return sources_[static_cast<std::size_t>(fractal - l1_) / isa::kFractalBytes];
  }
  bool defer_load(const Grid& dst, const Region& src);
  bool pass_on(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols);
  template <std::int64_t kSize>
  bool pass_on_turned(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols);
  bool pass_on_turned(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols, std::int64_t size);
  bool may_change_sources(const fabric::Buffer* buffer, std::size_t bytes) const;
  void copy_all();

  std::byte* l1_ = nullptr;
  bool defers_ = false;
  std::unique_ptr<simd::FractalSource[]> sources_;
  std::vector<const fabric::Buffer*> allocations_;  // in which sources lie
  std::int64_t deferred_ = 0;                       // fractals
  std::int64_t copied_ = 0;
};

}  // namespace tilepod::machine
