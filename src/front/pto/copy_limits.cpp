#include "front/pto/copy_limits.hpp"

namespace tilepod::front {
namespace {

using machine::Severity;

constexpr std::int64_t kMostBursts = 4095;
constexpr std::int64_t kMostRowsToNz = 16384;
constexpr std::int64_t kMostOf16Bits = 65535;

/// The dimensions of a tensor that count its lines, and run along them.
struct Lines {
  int outer;
  int inner;
  const char* name;
};

Lines lines_of(bool by_rows) { return by_rows ? Lines{3, 4, "row"} : Lines{4, 3, "column"}; }

void check_field(Core& core, std::string_view what, std::int64_t value, std::int64_t most, const char* cure) {
  if (value >= 0 && value <= most) [[likely]]
    return;
  core.violate(
      {Fault::Misuse, fmt::format("{} is {}, but the 910's copy has a field for at most {}", what, value, most), cure});
}

void check_inner_stride(Core& core, const TensorRef& tensor, Lines lines) {
  if (tensor.stride[lines.inner] == 1 || tensor.shape[lines.inner] < 2) [[likely]]
    return;
  // Kernels often give a column the strides of a matrix, and mean it to lie together.
  const bool is_one_column = tensor.layout == TensorLayout::DN && tensor.shape[4] == 1;
  core.warn({Fault::Misuse,
             fmt::format("the tensor's stride along a {} is {}, but the chip moves neighbouring elements", lines.name,
                         tensor.stride[lines.inner]),
             "move whole lines and pick from them with TGATHER, or make each element a line of its own"},
            is_one_column ? Severity::Warning : Severity::Error);
}

void check_load_to_fractals(Core& core, const TensorRef& tensor, Lines lines) {
  if (tensor.shape[lines.outer] > 1 && std::uint64_t(tensor.stride[lines.outer]) > kMostOf16Bits) [[unlikely]] {
    check_field(core, fmt::format("the tensor's {} pitch", lines.name), tensor.stride[lines.outer], kMostOf16Bits,
                "load one line at a time, or store the matrix in narrower panels");
  }
  check_field(core, "the line count", tensor.shape[lines.outer], kMostRowsToNz, "load it in parts");
  check_field(core, "the line length", tensor.shape[lines.inner], kMostOf16Bits, "load it in parts");
}

void check_whole_blocks(Core& core, const TensorRef& tensor, Lines lines) {
  const std::int64_t length = tensor.shape[lines.inner] * bytes_of(tensor.element);
  const std::int64_t pitch = tensor.stride[lines.outer] * bytes_of(tensor.element);
  if (tensor.shape[lines.outer] < 2 || (length | pitch) % kBlockBytes == 0) return;
  core.violate(
      {Fault::Misaligned,
       fmt::format("the tensor's {}s have {} bytes and lie {} apart, but the 910 copies between GM and a plain "
                   "Mat tile in blocks of {}",
                   lines.name, length, pitch, kBlockBytes),
       "pad the lines to whole blocks, or load into an NZ tile"});
}

/// A store goes by the tile's layout, so the one line of a tile with the other layout stays together.
void check_crosswise_store(Core& core, const TileRef& tile, const TensorRef& tensor) {
  const Lines lines = lines_of(tile.format->row_major);
  const std::int64_t length = tile.format->row_major ? tile.valid_cols : tile.valid_rows;
  if (length < 2 || tensor.stride[lines.inner] == 1 || tensor.shape[lines.inner] < 2) return;
  core.violate({Fault::Misuse,
                fmt::format("the 910 stores the {0} elements of a {1}-major tile's {1} side by side, but the tensor "
                            "wants them {2} apart",
                            length, lines.name, tensor.stride[lines.inner]),
                "store from a tile with the tensor's layout and one valid element in each line"});
}

/// The 910 moves a Vec tile's valid length, and then skips the gap that the tensor has between its lines.
void keep_gaps(Core& core, const TileRef& tile, TensorRef& tensor, Lines lines) {
  const std::int64_t length = tile.format->row_major ? tile.valid_cols : tile.valid_rows;
  const std::int64_t gap = tensor.stride[lines.outer] - tensor.shape[lines.inner];
  if (length == tensor.shape[lines.inner] || gap < 0 || tensor.shape[lines.outer] < 2) return;
  core.warn({Fault::Misuse,
             fmt::format("the tensor's {0}s have {1} elements and the tile's {2}, so like the chip this takes them to "
                         "lie {3} apart, not {4}",
                         lines.name, tensor.shape[lines.inner], length, length + gap, tensor.stride[lines.outer]),
             fmt::format("give the {}s of both the same length", lines.name)});
  tensor.stride[lines.outer] = length + gap;
}

void check_store_of_accumulator(Core& core, const TileRef& tile, const TensorRef& tensor) {
  if (tensor.shape[4] <= 0 || tile.valid_cols / tensor.shape[4] == 1 || tile.valid_cols == 0) return;
  core.violate(
      {Fault::Misuse,
       fmt::format("the accumulator has {} valid columns and the tensor {}, so the 910 takes it for {} matrices",
                   tile.valid_cols, tensor.shape[4], tile.valid_cols / tensor.shape[4]),
       "give the tensor the accumulator's valid shape, and the matrix's width as its row stride"});
}

}  // namespace

TensorRef as_the_chip_walks(Core& core, const TileRef& tile, TensorRef tensor) {
  if (tensor.layout >= TensorLayout::NZ) return tensor;
  const TileFormat& format = *tile.format;
  const bool by_rows = tensor.layout == TensorLayout::ND;
  const Lines lines = lines_of(by_rows);
  const bool is_crosswise = format.fractal_rows == 0 && format.row_major != by_rows;
  if (!is_crosswise) check_inner_stride(core, tensor, lines);
  if (core.chip().is_a5 || core.launch().is_plain_call) return tensor;
  if (format.space == Space::L0C) {
    check_store_of_accumulator(core, tile, tensor);
  } else if (format.fractal_rows != 0) {
    check_load_to_fractals(core, tensor, lines);
  } else if (is_crosswise) {
    check_crosswise_store(core, tile, tensor);
  } else if (format.space == Space::L1) {
    check_whole_blocks(core, tensor, lines);
  } else {
    check_field(core, "the line count", tensor.shape[lines.outer], kMostBursts, "move it in parts");
    keep_gaps(core, tile, tensor, lines);
  }
  return tensor;
}

}  // namespace tilepod::front
