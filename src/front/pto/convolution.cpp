// The instructions on convolution tiles.
#include "front/pto/images.hpp"
#include "front/pto/tile_moves.hpp"
#include "machine/arithmetic.hpp"

namespace tilepod::front {
namespace {

using isa::Register;

/// All its elements as one row. Stops the job if it has no address.
isa::Operand flat(const Core& core, const ConvTileRef& tile) {
  if (tile.data == nullptr)
    core.fail("the ConvTile of {} has no address; give it one with TASSIGN", name_of(tile.element));
  return isa::Operand::plain(tile.space, tile.element, isa::address_of(tile.data), 0);
}

/// `dst`, laid out for what `src` holds.
Images room_for(const Core& core, const ConvTileRef& dst, const Images& src) {
  const Images room = dst.layout >= TensorLayout::FRACTAL_Z ? filters_of(core, dst, src) : images_of(core, dst);
  std::int64_t needed = room.channels;
  for (const std::int64_t extent : room.shape) needed *= extent;
  if (needed > elements_of(dst) || !std::ranges::equal(src.shape, room.shape, std::less_equal{})) {
    core.fail(Fault::OutOfBounds,
              "the source's groups, images, depth, height and width are ({}) and it has {} channels, which do not fit "
              "a ConvTile of ({})",
              fmt::join(src.shape, ", "), src.channels, fmt::join(std::span(dst.shape, dst.dims), ", "));
  }
  return room;
}

void load_as_it_lies(Core& core, const ConvTileRef& dst, const TensorRef& src) {
  check_shape(core, src);
  const std::int64_t size = bytes_of(src.element);
  const std::int64_t cols = src.shape[4] * (dst.dims == 6 ? dst.shape[5] : 1);
  isa::Operand into = flat(core, dst);
  into.rows = {cols * size};
  for_each_plane(src, src, [&](std::int64_t offset, std::int64_t /*same*/) {
    issue(core, isa::Copy{into, plane_of(src, offset), src.shape[3], cols});
    into.rows.first += src.shape[3];
  });
}

/// What the 910 overwrites in TTRANS's tile for scratch, in elements.
std::int64_t scratch_of_rearrangement(const Images& dst, const Images& src, bool is_3d) {
  const bool makes_blocks = src.first.cols.fractal == isa::Axis::kNoFractals;
  if (!makes_blocks && dst.first.cols.fractal != isa::Axis::kNoFractals) return 0;
  const std::int64_t group = rows_turned_at_once(src.first.element);
  const std::int64_t pixels = src.shape[Images::Height] * src.shape[Images::Width];
  if (!makes_blocks) return src.first.cols.fractal * round_up(pixels, group);
  const std::int64_t turned = pixels * round_up(dst.first.cols.fractal, group);
  const std::int64_t plane = is_3d ? src.shape[Images::Batch] * dst.channels * pixels : 0;
  return plane + std::max(plane, turned);
}

}  // namespace

void load_conv_tile(const ConvTileRef& dst, const TensorRef& src) {
  Core& core = Core::begin("TLOAD", TILEPOD_CALLER);
  if (is_left_to_cube_core(core, dst.space)) return;
  core.aim_at(Pipe::Mte2);
  if (dst.layout == src.layout) return load_as_it_lies(core, dst, src);
  flat(core, dst);  // fails if the tile has no address
  const Images from = images_of(core, src);
  const Images to = room_for(core, dst, from);
  const std::int64_t channels = std::min(from.channels, to.channels);
  const isa::Padding zeros{.after = round_up(channels, dst.shape[dst.dims - 1]) - channels};
  for_each_run_of_pixels(to, from, [&](const isa::Operand& into, const isa::Operand& run, std::int64_t pixels) {
    issue(core, isa::Copy{into, run, pixels, channels, zeros});
  });
}

void fill_conv_tile(const ConvTileRef& dst, std::uint64_t bits) {
  Core& core = Core::begin("TEXPANDS", TILEPOD_CALLER);
  if (is_left_to_cube_core(core, dst.space)) return;
  issue(core, isa::Fill{flat(core, dst), 1, elements_of(dst), bits});
}

void rearrange_conv_tile(const ConvTileRef& dst, const ConvTileRef& src, const TileRef& tmp) {
  Core& core = Core::begin("TTRANS", TILEPOD_CALLER);
  core.aim_at(Pipe::V);
  const Region written = resolve(core, flat(core, dst), 1, elements_of(dst), Use::Write);
  Images from = images_of(core, src);
  const Images to = room_for(core, dst, from);
  std::int64_t elements = elements_of(src);
  if (dst.layout == TensorLayout::FRACTAL_Z && from.shape[Images::Group] > 1) {
    // The chip takes each group of the source to be padded as the destination's are.
    from.stride[Images::Group] = to.shape[Images::Batch] * from.stride[Images::Batch];
    elements = elements / from.shape[Images::Group] +
               (from.shape[Images::Group] - 1) * from.stride[Images::Group] / bytes_of(src.element);
  }
  const Region read = resolve(core, flat(core, src), 1, elements, Use::Read);
  const std::int64_t spoilt =
      core.chip().is_a5 ? 0 : scratch_of_rearrangement(to, from, dst.layout == TensorLayout::FRACTAL_Z_3D);
  const Region scratch = resolve_bytes(core, spoilt > 0 ? address_of(core, tmp) : 0, spoilt * bytes_of(src.element));
  if (written.overlaps(read) || scratch.overlaps(read) || scratch.overlaps(written)) {
    core.violate({Fault::Misuse,
                  fmt::format("the destination, the source and the {} bytes for scratch overlap", scratch.bytes()),
                  "give each a place of its own"});
  }
  core.on_pipe(Pipe::V, [=, &core] {
    core.step({Pipe::V, static_cast<std::uint64_t>(written.cols)});
    report_access(core, Use::Read, read);
    report_access(core, Use::Write, written);
    report_access(core, Use::Write, scratch);
    fill(scratch, runtime::kPoison);
    fill(written, 0);
    const std::int64_t channels = std::min(from.channels, to.channels);
    for_each_run_of_pixels(to, from, [&](const isa::Operand& into, const isa::Operand& run, std::int64_t pixels) {
      copy_region(resolve_unaligned(core, into, pixels, channels), resolve_unaligned(core, run, pixels, channels));
    });
  });
}

void extract_filters(const TileRef& dst, const ConvTileRef& src, std::int64_t row, std::int64_t col) {
  Core& core = Core::begin("TEXTRACT", TILEPOD_CALLER);
  const auto filters = static_cast<std::int32_t>(filter_count_of(src));
  TileFormat matrix = *dst.format;
  matrix.space = Space::L1;
  matrix.rows = static_cast<std::int32_t>(elements_of(src) / std::max(filters, 1));
  matrix.cols = filters;
  matrix.is_compact = false;
  TileFormat compact = *dst.format;
  compact.is_compact = true;  // whatever its type says
  move_window(core, {&compact, dst.data, dst.valid_rows, dst.valid_cols}, {&matrix, src.data, matrix.rows, matrix.cols},
              row, col, true);
}

void set_image_size(const Unfolding& unfolding, bool is_second) {
  const std::uint64_t padding = std::bit_cast<std::uint32_t>(unfolding.padding);
  issue(Core::calling("SETFMATRIX", TILEPOD_CALLER),
        isa::SetRegister{is_second ? Register::SecondImage : Register::FirstImage,
                         unfolding.width | std::uint64_t{unfolding.height} << 16 | padding << 32});
}

void set_image_padding(const Unfolding& unfolding) {
  issue(Core::calling("SET_IMG2COL_PADDING", TILEPOD_CALLER),
        isa::SetRegister{Register::ImagePadding, unfolding.pad_bits});
}

void set_unfold_repeats(const Unfolding& unfolding) {
  issue(Core::calling("SET_IMG2COL_RPT", TILEPOD_CALLER),
        isa::SetRegister{Register::UnfoldRepeats, unfolding.repeat_stride | std::uint64_t{unfolding.repeats} << 16 |
                                                      std::uint64_t{unfolding.repeat_mode} << 24 |
                                                      std::uint64_t{unfolding.dst_stride} << 32});
}

void unfold(const TileRef& dst, const ConvTileRef& src, const Unfolding& unfolding, bool uses_second_image,
            std::int64_t row, std::int64_t col) {
  Core& core = Core::begin("TIMG2COL", TILEPOD_CALLER);
  issue(core, isa::Unfold{Space::L0A,
                          address_of(core, dst),
                          flat(core, src).address,
                          src.element,
                          row,
                          dst.valid_rows,
                          col,
                          dst.valid_cols,
                          unfolding.channels,
                          {unfolding.filter_width, unfolding.stride_across, unfolding.dilation_across},
                          {unfolding.filter_height, unfolding.stride_down, unfolding.dilation_down},
                          unfolding.transposes,
                          uses_second_image});
}

}  // namespace tilepod::front
