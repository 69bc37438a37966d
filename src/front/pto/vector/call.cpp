#include "front/pto/vector/call.hpp"

#include <cstring>

#include "front/pto/tiles.hpp"
#include "machine/value_checks.hpp"

namespace tilepod::front::vector {
namespace {

constexpr std::int64_t kReserveBytes = 8192;

bool accumulates(VectorOp op) {
  using enum VectorOp;
  return op == TADD || op == TADDS || op == TAXPY || op == TROWSUM || op == TCOLSUM;
}

}  // namespace

Call::Call(Core& core, events::Step step, VectorCall call, const TileRef* tiles, const void* scalar)
    : core_(core),
      step_(step),
      call_(call),
      tiles_(tiles),
      scalar_(scalar),
      sums_finite_values_(core.is_checked() && accumulates(call.op)) {}

void Call::begin(Shape work, Pipe pipe) {
  for (int tile = 0; tile < tiles(); ++tile) {
    if (const auto [rows, cols] = valid(tile); rows < 0 || cols < 0) {
      core_.fail("the valid region of operand {} is {}x{}, which is negative", tile + 1, rows, cols);
    }
  }
  finish();
  core_.step({pipe, static_cast<std::uint64_t>(work.rows * work.cols), step_.cost, step_.flow});
}

void Call::finish() {
  for (const Region& region : unreported_writes_) report_access(core_, Use::Write, region);
  if (sums_finite_values_ && !unreported_writes_.empty()) report_overflow_in(core_, unreported_writes_.front());
  unreported_writes_.clear();
}

Region Call::region(int tile, Shape shape) const { return tile_region(core_, tiles_[tile], shape.rows, shape.cols); }

Region Call::bytes(int tile, Shape shape, std::int64_t pitch) const {
  const auto rows = isa::Operand::plain(format(tile).space, ElementType::U8,
                                        shape.is_empty() ? 0 : address_of(core_, tiles_[tile]), pitch);
  return resolve(core_, rows, shape.rows, shape.cols, Use::Read);
}

Region Call::row_bytes(int tile, Shape shape) const {
  return bytes(tile, shape, format(tile).cols * static_cast<std::int64_t>(size_of(format(tile).element)));
}

Region Call::read(const Region& region) const {
  report_access(core_, Use::Read, region);
  sums_finite_values_ = sums_finite_values_ && is_finite(region);
  return region;
}

Region Call::write(const Region& region) const {
  if (core_.is_observed()) unreported_writes_.push_back(region);
  return region;
}

void Call::clobber_tmp_rows(Shape bytes) const {
  if (uses_tmp()) write(row_bytes(tiles(), bytes));
}

void Call::clobber_tmp(std::int64_t count) const {
  if (uses_tmp()) write(bytes(tiles(), {1, count}, count));
}

void Call::clobber_reserve(std::int64_t bytes) const {
  if (is_a5()) return;
  std::byte* first = core_.buffer_base(Space::Ub) + core_.buffer_bytes(Space::Ub) - kReserveBytes;
  write({{first, {bytes}, {1}}, 1, bytes, ElementType::U8, Space::Ub});
}

Region Call::safe_from(const Region& dst, const Region& src) {
  const bool coincide = first_byte(dst) == first_byte(src) && dst.view.rows.stride == src.view.rows.stride &&
                        element_bytes(dst) == element_bytes(src);
  return coincide ? src : apart_from(dst, src);
}

}  // namespace tilepod::front::vector
