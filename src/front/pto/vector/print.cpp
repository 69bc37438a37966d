// TPRINT. Each call writes its text at once, so that those of different blocks do not mix.
#include <cstdio>
#include <cstring>

#include "front/pto/tiles.hpp"
#include "machine/region_moves.hpp"
#include "simd/convert.hpp"
#include "tilepod/front/vector.hpp"

namespace tilepod::front {
namespace {

std::string text_of(ElementType type, const std::byte* element, int width, int precision) {
  if (type == ElementType::U64) {
    std::uint64_t value = 0;
    std::memcpy(&value, element, sizeof value);
    return fmt::format("{:{}}", value, width);
  }
  if (type < ElementType::F16) {
    std::int64_t value = 0;
    simd::convert({ElementType::I64, type}, &value, element, 1);
    return fmt::format("{:{}}", value, width);
  }
  float value = 0;
  type == ElementType::F32 ? void(std::memcpy(&value, element, sizeof value))
                           : simd::convert({ElementType::F32, type}, &value, element, 1);
  return fmt::format("{:{}.{}f}", value, width, precision);
}

/// Lines mark where the valid region ends.
std::string text_of(const Region& region, std::int64_t valid_rows, std::int64_t valid_cols, int width, int precision) {
  std::string text;
  for (std::int64_t row = 0; row < region.rows; ++row) {
    if (row == valid_rows) text += std::string(region.cols * (width + 1), '-') + '\n';
    for (std::int64_t col = 0; col < region.cols; ++col) {
      text += col == valid_cols ? '|' : ' ';
      text += text_of(region.element, region.view.at(row, col), width, precision);
    }
    text += '\n';
  }
  return text;
}

/// Waits for every pipe, and leaves the reading to the scalar unit.
void begin_printing(Core& core, std::int64_t elements) {
  issue(core, isa::Barrier{Pipe::All});
  core.step({Pipe::S, static_cast<std::uint64_t>(elements)});
}

void print(const Core& core, const std::string& text) {
  std::fputs(fmt::format("TPRINT in rank {}, {}: {}", core.rank(), core.name(), text).c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

void print_tile(const TileRef& tile, const TensorRef* staging, int width, int precision) {
  Core& core = Core::begin("TPRINT", TILEPOD_CALLER);
  const TileFormat& format = *tile.format;
  begin_printing(core, std::int64_t{format.rows} * format.cols);
  const Region region = tile_region(core, tile, format.rows, format.cols);
  report_access(core, Use::Read, region);
  if (staging != nullptr) {
    const auto rows = isa::Operand::plain(Space::Global, format.element, isa::address_of(staging->data),
                                          format.cols * bytes_of(format.element));
    const Region copy = resolve(core, rows, format.rows, format.cols, Use::Write);
    report_access(core, Use::Write, copy);
    copy_region(copy, region);
    announce_write(core, copy);
  }
  print(core, fmt::format("{}x{} {} tile in {}, valid {}x{}\n{}", format.rows, format.cols, name_of(format.element),
                          name_of(format.space), tile.valid_rows, tile.valid_cols,
                          text_of(region, tile.valid_rows, tile.valid_cols, width, precision)));
}

void print_tensor(const TensorRef& tensor, int width, int precision) {
  Core& core = Core::begin("TPRINT", TILEPOD_CALLER);
  check_shape(core, tensor);
  const auto [d0, d1, d2, rows, cols] = tensor.shape;
  begin_printing(core, d0 * d1 * d2 * rows * cols);
  std::string text = fmt::format("{}x{}x{}x{}x{} {} tensor", d0, d1, d2, rows, cols, name_of(tensor.element));
  for_each_plane(tensor, tensor, [&](std::int64_t offset, std::int64_t /*same*/) {
    const Region plane = resolve(core, plane_of(tensor, offset), tensor.shape[3], tensor.shape[4], Use::Read);
    report_access(core, Use::Read, plane);
    text += '\n' + text_of(plane, plane.rows, plane.cols, width, precision);
  });
  print(core, text.ends_with('\n') ? text : text + '\n');
}

}  // namespace tilepod::front
