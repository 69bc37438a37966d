#include "device/vector/call.hpp"

#include <cstring>

#include "device/checking.hpp"
#include "device/tile_memory.hpp"

namespace tilepod::device::vector {
namespace {

constexpr std::int64_t kReserveBytes = 8192;
constexpr std::size_t kCacheLine = 64;

std::byte* first_byte(const Region& region) {
  const simd::MatrixView& view = region.view;
  return view.data + view.rows.first * view.rows.stride + view.cols.first * view.cols.stride;
}

bool overlap(const Region& a, const Region& b) { return !a.is_empty() && !b.is_empty() && a.span().overlaps(b.span()); }

bool accumulates(entry::VectorOp op) {
  using enum entry::VectorOp;
  return op == TADD || op == TADDS || op == TAXPY || op == TROWSUM || op == TCOLSUM;
}

}  // namespace

Call::Call(Core& core, Pipe pipe, entry::VectorCall call, const TileRef* tiles, const void* scalar)
    : core_(core),
      pipe_(pipe),
      call_(call),
      tiles_(tiles),
      scalar_(scalar),
      sums_finite_values_(core.is_checked() && accumulates(call.op)) {}

bool Call::is_a5() const { return core_.chip().is_a5; }
bool Call::is_observed() const { return core_.is_observed(); }
void Call::fail(const std::string& cause) const { core_.fail_with(cause); }
void Call::warn(const std::string& cause) const { core_.warn(cause); }

void Call::begin(Shape work, Pipe pipe) {
  for (int tile = 0; tile < tiles(); ++tile) {
    if (const auto [rows, cols] = valid(tile); rows < 0 || cols < 0) {
      core_.fail("the valid region of operand {} is {}x{}, which is negative", tile + 1, rows, cols);
    }
  }
  finish();
  core_.step(pipe, work.rows * work.cols);
}

void Call::finish() {
  for (const Region& region : unreported_writes_) report_access(core_, Use::Write, region);
  if (sums_finite_values_ && !unreported_writes_.empty()) report_overflow_in(core_, unreported_writes_.front());
  unreported_writes_.clear();
}

Region Call::region(int tile, Shape shape) const { return tile_region(core_, tiles_[tile], shape.rows, shape.cols); }

Region Call::bytes(int tile, Shape shape, std::int64_t pitch, std::int64_t offset) const {
  std::byte* first = static_cast<std::byte*>(tiles_[tile].data) + offset;
  if (!shape.is_empty()) check_tile(core_, tiles_[tile], first + (shape.rows - 1) * pitch + shape.cols);
  return {{first, {pitch}, {1}}, shape.rows, shape.cols, ElementType::U8, format(tile).space};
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
  if (is_observed()) unreported_writes_.push_back(region);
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

Region Call::scratch(Shape shape, ElementType element) {
  const auto size = static_cast<std::int64_t>(size_of(element));
  auto* data = static_cast<std::byte*>(scratch_.allocate(shape.rows * shape.cols * size, kCacheLine));
  return {{data, {shape.cols * size}, {size}}, shape.rows, shape.cols, element, Space::Global};
}

Region Call::copy_of(const Region& region) {
  const Region copy = scratch(shape_of(region), region.element);
  copy_region(copy, region);
  return copy;
}

Region Call::converted(const Region& region, ElementType element) {
  if (region.element == element) return region;
  const Region copy = scratch(shape_of(region), element);
  convert_rows(copy, region);
  return copy;
}

Region Call::safe_from(const Region& dst, const Region& src) {
  const bool coincide = first_byte(dst) == first_byte(src) && dst.view.rows.stride == src.view.rows.stride &&
                        element_bytes(dst) == element_bytes(src);
  return coincide ? src : apart_from(dst, src);
}

Region Call::apart_from(const Region& dst, const Region& src) { return overlap(dst, src) ? copy_of(src) : src; }

simd::Output out(const Region& region) { return {first_byte(region), region.view.rows.stride}; }
simd::Input in(const Region& region) { return {first_byte(region), region.view.rows.stride}; }

void convert_rows(const Region& dst, const Region& src, Rounding rounding, bool saturate) {
  if (is_skipped(dst)) return;
  const auto is_packed = [](const Region& rows) { return rows.view.rows.stride == rows.cols * element_bytes(rows); };
  const std::int64_t rows_at_once = is_packed(dst) && is_packed(src) ? dst.rows : 1;
  for (std::int64_t row = 0; row < dst.rows; row += rows_at_once) {
    simd::convert({dst.element, src.element, rounding, saturate}, first_byte(dst) + row * dst.view.rows.stride,
                  first_byte(src) + row * src.view.rows.stride, rows_at_once * dst.cols);
  }
}

std::uint64_t constant(ElementType type, float value) {
  std::uint64_t bits = 0;
  if (type == ElementType::F32) return std::bit_cast<std::uint32_t>(value);
  simd::convert({type, ElementType::F32}, &bits, &value, 1);
  return bits;
}

std::int64_t read_integer(const Region& region, std::int64_t row, std::int64_t col) {
  const std::byte* from = first_byte(region) + row * region.view.rows.stride + col * region.view.cols.stride;
  const auto load = [from](auto value) -> std::int64_t {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  switch (region.element) {
    case ElementType::I8:
      return load(std::int8_t{});
    case ElementType::U8:
      return load(std::uint8_t{});
    case ElementType::I16:
      return load(std::int16_t{});
    case ElementType::U16:
      return load(std::uint16_t{});
    case ElementType::I32:
      return load(std::int32_t{});
    default:
      return load(std::uint32_t{});
  }
}

void write_integer(const Region& region, std::int64_t row, std::int64_t col, std::int64_t value) {
  std::memcpy(first_byte(region) + row * region.view.rows.stride + col * region.view.cols.stride, &value,
              size_of(region.element));
}

}  // namespace tilepod::device::vector
