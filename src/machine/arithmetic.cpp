#include "machine/arithmetic.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <span>
#include "simd/masks.hpp"

namespace tilepod::machine {

Region Scratch::rows(std::int64_t rows, std::int64_t cols, ElementType element) {
  constexpr std::size_t kCacheLine = 64;
  const std::int64_t size = bytes_of(element);
  if (!memory_) memory_.emplace();
  auto* data = static_cast<std::byte*>(memory_->allocate(rows * cols * size, kCacheLine));
  return {{data, {cols * size}, {size}}, rows, cols, element, isa::Space::Global};
}

Region Scratch::copy_of(const Region& region) {
  const Region copy = rows(region.rows, region.cols, region.element);
  copy_region(copy, region);
  return copy;
}

Region Scratch::converted(const Region& region, ElementType element) {
  if (region.element == element) return region;
  const Region copy = rows(region.rows, is_pair(region.element) ? 2 * region.cols : region.cols, element);
  convert_rows(copy, region);
  return copy;
}

void convert_rows(const Region& dst, const Region& src, Rounding rounding, bool saturate) {
  if (is_skipped(dst)) return;
  const auto is_packed = [](const Region& rows) { return rows.view.rows.stride == rows.cols * bytes_of(rows.element); };
  const std::int64_t cols = is_pair(dst.element) ? src.cols : dst.cols;
  const bool splits_pairs = cols % 2 != 0 && dst.cols != src.cols;
  const std::int64_t rows_at_once = is_packed(dst) && is_packed(src) && !splits_pairs ? dst.rows : 1;
  for (std::int64_t row = 0; row < dst.rows; row += rows_at_once) {
    simd::convert({dst.element, src.element, rounding, saturate}, first_byte(dst) + row * dst.view.rows.stride,
                  first_byte(src) + row * src.view.rows.stride, rows_at_once * cols);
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

void fill_any_layout(const Region& dst, std::uint64_t bits) {
  if (dst.is_empty()) return;
  if (dst.has_plain_rows()) return fill(dst, bits);
  if (dst.transposed().has_plain_rows()) return fill(dst.transposed(), bits);
  Scratch scratch;
  Region row = scratch.rows(1, dst.cols, dst.element);
  fill(row, bits);
  row.view.rows.stride = 0;
  copy_region(dst, row.part(0, 0, dst.rows, dst.cols));
}

void saturate_halves(const Region& halves) {
  for (std::int64_t row = 0; row < halves.rows; ++row) {
    for (std::uint16_t& bits : std::span(reinterpret_cast<std::uint16_t*>(halves.view.at(row, 0)), halves.cols)) {
      const int magnitude = bits & 0x7fff;
      bits = magnitude > 0x7c00 ? 0 : bits - (magnitude == 0x7c00 ? 1 : 0);
    }
  }
}

void pack_int4(const Region& bytes, const Region& values, Rounding rounding, bool saturates) {
  Scratch scratch;
  const Region whole = scratch.rows(values.rows, values.cols, ElementType::I8);
  values.element == whole.element ? copy_region(whole, values) : convert_rows(whole, values, rounding, saturates);
  const auto nibble = [&](std::int64_t row, std::int64_t col) {
    const std::int64_t value = col < whole.cols ? read_integer(whole, row, col) : 0;
    return (saturates ? std::clamp<std::int64_t>(value, -8, 7) : value) & 15;
  };
  for (std::int64_t row = 0; row < bytes.rows; ++row) {
    for (std::int64_t col = 0; col < bytes.cols; ++col)
      write_integer(bytes, row, col, nibble(row, 2 * col) | nibble(row, 2 * col + 1) << 4);
  }
}

void unpack_int4(const Region& values, const Region& bytes) {
  Scratch scratch;
  const Region whole = scratch.rows(values.rows, values.cols, ElementType::I8);
  for (std::int64_t row = 0; row < whole.rows; ++row) {
    for (std::int64_t col = 0; col < whole.cols; ++col) {
      const std::int64_t nibble = read_integer(bytes, row, col / 2) >> (col % 2 * 4) & 15;
      write_integer(whole, row, col, (nibble ^ 8) - 8);
    }
  }
  convert_region(values, whole);
}

void turn_pairs(const Region& dst, const Region& src) {
  using enum simd::BinaryOp;
  Scratch scratch;
  Region bytes = scratch.copy_of(src);
  bytes.element = ElementType::U8;
  const auto every_other = [](Region region, int first) {
    region.view = {region.view.at(first, 0), {2 * region.view.rows.stride}, region.view.cols};
    return region.part(0, 0, region.rows / 2, region.cols);
  };
  // Two rows of one column of bytes are a square of four elements, in which two swap places.
  const Region upper = every_other(bytes, 0);
  const Region lower = every_other(bytes, 1);
  const Region swapped = scratch.rows(upper.rows, upper.cols, ElementType::U8);
  const std::uint8_t width = 4;
  const std::uint8_t low_half = 15;
  compute(Shr, swapped, in(upper), everywhere(&width));
  compute(Xor, swapped, in(swapped), in(lower));
  compute(And, swapped, in(swapped), everywhere(&low_half));
  compute(Xor, lower, in(lower), in(swapped));
  compute(Shl, swapped, in(swapped), everywhere(&width));
  compute(Xor, upper, in(upper), in(swapped));
  const Region turned = scratch.rows(dst.rows, dst.cols, ElementType::U8);
  copy_region(every_other(turned, 0), upper.transposed());
  copy_region(every_other(turned, 1), lower.transposed());
  copy_region(dst, turned);
}

Region in_groups(const Region& packed, std::int64_t group) {
  const std::int64_t size = bytes_of(packed.element);
  return {{first_byte(packed), {group * size}, {size}},
          packed.rows * packed.cols / group,
          group,
          packed.element,
          packed.space};
}

Region fold_neighbours(simd::BinaryOp op, Region rows, std::int64_t left) {
  for (; rows.rows > left; rows.rows /= 2) {
    const std::ptrdiff_t pitch = rows.view.rows.stride;
    compute(op, rows.part(0, 0, rows.rows / 2, rows.cols), {first_byte(rows), 2 * pitch},
            {first_byte(rows) + pitch, 2 * pitch});
  }
  return rows;
}

std::uint64_t identity_of(simd::BinaryOp op, ElementType type) {
  using enum simd::BinaryOp;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (op == Max || op == Min) return constant(type, op == Max ? -kInfinity : kInfinity);
  return constant(type, op == Mul ? 1 : 0);
}

std::vector<std::int64_t> first_positions(const Region& rows, const Region& extremes) {
  Scratch scratch;
  const Region mask = scratch.rows(rows.rows, isa::divide_up(rows.cols, 8), ElementType::U8);
  simd::compare(simd::Comparison::Equal, rows.element, extent_of(rows), out(mask), in(rows), across(extremes));
  std::vector<std::int64_t> positions(rows.rows);
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    std::byte* const bits = mask.view.at(row, 0);
    const auto first_set = [&] {
      return std::find_if(bits, bits + mask.cols, [](std::byte eight) { return eight != std::byte{}; });
    };
    if (first_set() == bits + mask.cols) {  // the extreme is a NaN, which alone differs from itself
      const Region line = rows.part(row, 0, 1, rows.cols);
      simd::compare(simd::Comparison::NotEqual, rows.element, extent_of(line), {bits, 0}, in(line), in(line));
    }
    const std::byte* found = first_set();
    if (found != bits + mask.cols)
      positions[row] = 8 * (found - bits) + std::countr_zero(static_cast<std::uint8_t>(*found));
  }
  return positions;
}

}  // namespace tilepod::machine
