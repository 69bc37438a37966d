// The loads that bring the cube its operands fractal by fractal.
#include <cstring>
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "machine/operands.hpp"
#include "machine/pitches.hpp"
#include "simd/copy.hpp"

namespace tilepod::machine {
namespace {

using isa::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;

Region square_at(std::byte* data, int bits, std::int64_t fractal_pitch) {
  if (bits == 32)
    return {{data, {kBlockBytes}, {4, 8, fractal_pitch}}, kFractalRows, kFractalRows, ElementType::U32, Space::Global};
  const ElementType element = bits == 16 ? ElementType::U16 : ElementType::U8;
  return {{data, {kBlockBytes, kFractalRows, fractal_pitch}, {bytes_of(element)}},
          kBlockBytes * 8 / bits,
          kBlockBytes / bytes_of(element),
          element,
          Space::Global};
}

void turn_square(const Region& dst, const Region& src, int bits) {
  bits == 4 ? turn_pairs(dst, src) : copy_region(dst, src.transposed());
}

/// Each row of the two is a fractal of 16-bit elements.
void turn_all_at_once(const Region& dst, const Region& src) {
  constexpr std::int64_t kSize = bytes_of(ElementType::U16);
  if (is_skipped(src)) return;
  simd::copy_matrix({dst.view.data, {kSize, kFractalRows, dst.view.rows.stride}, {kBlockBytes}},
                    {src.view.data, {kBlockBytes, kFractalRows, src.view.rows.stride}, {kSize}},
                    src.rows * kFractalRows, kFractalRows, kSize);
}

/// `dst` is one of the parts of the squares. Its fractals hold some rows or some columns of each.
void report_turn(Core& core, const Region& dst, const Region& src, int bits, std::int64_t part) {
  const std::int64_t size = bits / 8;
  const std::int64_t rows = kBlockBytes / size;
  const ElementType element = bits == 32 ? ElementType::U32 : bits == 16 ? ElementType::U16 : ElementType::U8;
  Region from{{src.view.data, {kBlockBytes, rows, src.view.rows.stride}, {size, rows, kFractalBytes}},
              src.rows * rows,
              kFractalRows,
              element,
              src.space,
              src.buffer};
  from.view.data += part * (bits == 32 ? rows * kBlockBytes : kFractalRows);
  report_flow(
      core,
      {{dst.view.data, {size, rows, dst.view.rows.stride}, {kBlockBytes}}, from.rows, from.cols, element, dst.space},
      from);
}

/// An image is `[channels / c0][height][width][c0]`.
struct Image {
  explicit Image(std::uint64_t word)
      : width(isa::bits_of(word, 0, 16)),
        height(isa::bits_of(word, 16, 16)),
        left(isa::bits_of(word, 32, 8)),
        right(isa::bits_of(word, 40, 8)),
        top(isa::bits_of(word, 48, 8)),
        bottom(isa::bits_of(word, 56, 8)) {}

  std::int64_t width, height, left, right, top, bottom;
};

class Unfolding {
 public:
  Unfolding(Core& core, const isa::Unfold& unfold)
      : core_(core),
        unfold_(unfold),
        image_(core.registers[unfold.uses_second_image ? Register::SecondImage : Register::FirstImage]),
        c0_(kBlockBytes / bytes_of(unfold.element)),
        rows_(isa::round_up(unfold.rows, kFractalRows)),
        cols_(isa::round_up(unfold.cols, c0_)) {
    const std::int64_t reach =
        image_.width + image_.left + image_.right - unfold.across.dilation * (unfold.across.taps - 1) - 1;
    if (image_.width * image_.height == 0) {
      core.fail(
          "the image has no size; call {} first",
          core.spelling().either(unfold.uses_second_image ? "SETFMATRIX or set_fmatrix_b" : "SETFMATRIX or set_fmatrix",
                                 "SetFmatrix"));
    }
    if (std::min({unfold.across.stride, unfold.down.stride, unfold.across.taps, unfold.down.taps}) < 1 || reach < 0) {
      core.fail("a {}x{} filter with strides {} and {} does not fit an image {} wide", unfold.down.taps,
                unfold.across.taps, unfold.down.stride, unfold.across.stride, image_.width);
    }
    if (core.registers[Register::ImageBoundary] != 0)
      core.fail("tilepod does not support an image that wraps at a boundary of L1");
    if (unfold.first_col % c0_ != 0)
      core.fail("the window starts at column {}, which is no multiple of {}", unfold.first_col, c0_);
    positions_across_ = reach / unfold.across.stride + 1;
  }

  /// Returns the bytes that it fills.
  std::int64_t load(isa::Address address, std::int64_t first_row, std::int64_t first_col) {
    const Region dst = destination(address);
    core_.step({Pipe::Mte1, dst.bytes(), events::Cost::Plain, events::Flow::Rearranging});
    const Region src = is_plain_matrix(first_row) ? window(first_row, first_col) : gathered(first_row, first_col);
    report_access(core_, Use::Write, dst);
    if (is_plain_matrix(first_row)) report_flow(core_, dst, is_turned() ? src.transposed() : src);
    copy_region(dst, is_turned() ? src.transposed() : src);
    note_pitch(core_, dst);
    return dst.span().end - dst.span().begin;
  }

 private:
  bool is_turned() const { return unfold_.transposes && unfold_.dst_space == Space::L0A; }

  Region destination(isa::Address address) const {
    const std::int64_t size = bytes_of(unfold_.element);
    const auto [rows, cols] = is_turned() ? std::pair(cols_, rows_) : std::pair(rows_, cols_);
    isa::Operand operand{unfold_.dst_space,
                         unfold_.element,
                         address,
                         {kBlockBytes, kFractalRows, isa::divide_up(cols, c0_) * kFractalBytes},
                         {size, c0_, kFractalBytes}};
    if (unfold_.dst_space == Space::L0A && core_.chip().is_a5) {
      const std::int64_t pitch = isa::bits_of(core_.registers[Register::UnfoldRepeats], 32, 16);
      operand.rows.fractal_stride = kFractalBytes;
      operand.cols.fractal_stride = pitch != 0 ? pitch * kFractalBytes : rows * kBlockBytes;
    } else if (unfold_.dst_space == Space::L0B) {
      operand.rows = {size, c0_, isa::divide_up(cols, kFractalRows) * kFractalBytes};
      operand.cols = {kBlockBytes, kFractalRows, kFractalBytes};
    }
    return resolve(core_, operand, rows, cols, Use::Write);
  }

  /// The image, with a row for each pixel.
  Region pixels(std::int64_t first, std::int64_t count, std::int64_t first_channel, std::int64_t channels) const {
    const isa::Operand all{Space::L1,
                           unfold_.element,
                           unfold_.src,
                           {kBlockBytes},
                           {bytes_of(unfold_.element), c0_, image_.width * image_.height * kBlockBytes}};
    const Region region = resolve(core_, all.from(first, first_channel), count, channels, Use::Read);
    report_access(core_, Use::Read, region);
    return region;
  }

  bool is_plain_matrix(std::int64_t first_row) const {
    return unfold_.across.taps * unfold_.down.taps * unfold_.across.stride * unfold_.down.stride == 1 &&
           image_.left + image_.right + image_.top + image_.bottom == 0 &&
           first_row + rows_ <= image_.width * image_.height;
  }

  Region window(std::int64_t first_row, std::int64_t first_col) const {
    return pixels(first_row, rows_, first_col, cols_);
  }

  /// The pixel under one tap of the filter, or -1 in the padding.
  std::int64_t pixel_at(std::int64_t position, std::int64_t tap) const {
    const auto& [across, down] = std::pair(unfold_.across, unfold_.down);
    const std::int64_t x =
        position % positions_across_ * across.stride + tap % across.taps * across.dilation - image_.left;
    const std::int64_t y = position / positions_across_ * down.stride + tap / across.taps * down.dilation - image_.top;
    return x < 0 || x >= image_.width || y < 0 || y >= image_.height ? -1 : y * image_.width + x;
  }

  Region gathered(std::int64_t first_row, std::int64_t first_col) {
    const std::int64_t taps = unfold_.across.taps * unfold_.down.taps;
    const Region all = scratch_.rows(rows_, cols_, unfold_.element);
    fill(all, core_.registers[Register::ImagePadding]);
    std::vector<std::int64_t> under(rows_);
    for (std::int64_t col = 0; col < cols_; col += c0_) {
      const std::int64_t block = (first_col + col) / c0_;
      std::int64_t lowest = INT64_MAX;
      for (std::int64_t row = 0; row < rows_; ++row) {
        if ((under[row] = pixel_at(first_row + row, block % taps)) >= 0) lowest = std::min(lowest, under[row]);
      }
      if (lowest == INT64_MAX || block / taps * c0_ >= unfold_.channels) continue;
      const std::byte* first =
          pixels(lowest, std::ranges::max(under) - lowest + 1, block / taps * c0_, c0_).view.at(0, 0);
      for (std::int64_t row = 0; row < rows_; ++row) {
        if (under[row] >= 0)
          std::memcpy(all.view.at(row, col), first + (under[row] - lowest) * kBlockBytes, kBlockBytes);
      }
    }
    return all;
  }

  Core& core_;
  const isa::Unfold& unfold_;
  Image image_;
  std::int64_t c0_;
  std::int64_t rows_;
  std::int64_t cols_;
  std::int64_t positions_across_ = 0;
  Scratch scratch_;
};

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const LoadFractals& load) {
  if (load.repeats <= 0) return;
  const Pipe pipe = load.src_space == Space::Global ? Pipe::Mte2 : Pipe::Mte1;
  if (core.defers(pipe, load)) return;
  const std::int64_t fractals = fractals_in_square(load.transposed_bits);
  core.aim_at(pipe);
  const Region src = resolve_unsettled(core, Operand::plain(load.src_space, ElementType::U8, load.src, load.src_pitch),
                                       load.repeats, fractals * kFractalBytes, Use::Read);
  std::array<Region, 4> parts{};
  for (std::int64_t part = 0; part < fractals; ++part) {
    parts[part] = resolve_unsettled(
        core, Operand::plain(load.dst_space, ElementType::U8, load.dst + part * load.fractal_pitch, load.dst_pitch),
        load.repeats, kFractalBytes, Use::Write);
  }

  core.step({pipe, src.bytes(), events::Cost::Plain, events::Flow::Rearranging});
  report_access(core, Use::Read, src);
  for (std::int64_t part = 0; part < fractals; ++part) {
    report_access(core, Use::Write, parts[part]);
    note_pitch(core, parts[part]);
    if (load.transposed_bits == 0) report_flow(core, parts[part], src);
    if (load.transposed_bits >= 8) report_turn(core, parts[part], src, load.transposed_bits, part);
  }
  if (core.deferred.defer_fractals(load, parts[0].view.data, src.view.data)) return;
  core.deferred.settle(src);
  for (const Region& part : parts) core.deferred.settle(part);
  if (load.transposed_bits == 0) return copy_region(parts[0], src);
  if (load.transposed_bits == 16) return turn_all_at_once(parts[0], src);
  for (std::int64_t repeat = 0; repeat < load.repeats && !is_skipped(src); ++repeat) {
    turn_square(square_at(parts[0].view.at(repeat, 0), load.transposed_bits, load.fractal_pitch),
                square_at(src.view.at(repeat, 0), load.transposed_bits, kFractalBytes), load.transposed_bits);
  }
}

void issue(Core& core, const Unfold& unfold) {
  if (unfold.rows <= 0 || unfold.cols <= 0 || core.defers(Pipe::Mte1, unfold)) return;
  core.aim_at(Pipe::Mte1);
  Unfolding unfolding(core, unfold);
  const std::uint64_t repeats = core.registers[Register::UnfoldRepeats];
  const bool moves_across = bits_of(repeats, 24, 1) != 0;
  const std::int64_t pitch =
      bits_of(repeats, 0, 16) * (moves_across ? kBlockBytes / bytes_of(unfold.element) : kFractalRows);
  Address dst = unfold.dst;
  for (std::int64_t repeat = 0; repeat < std::max<std::int64_t>(bits_of(repeats, 16, 8), 1); ++repeat) {
    dst += unfolding.load(dst, unfold.first_row + (moves_across ? 0 : repeat * pitch),
                          unfold.first_col + (moves_across ? repeat * pitch : 0));
  }
}

}  // namespace tilepod::isa
