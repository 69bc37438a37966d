// Instructions that sort records of a score and an index, and the histogram for sorting by radix.
#include <numeric>

#include "front/pto/vector/actions.hpp"
#include "simd/sort.hpp"

namespace tilepod::front::vector {
namespace {

using simd::kRecordsInSort;

constexpr std::int64_t kRecordBytes = sizeof(simd::Record);
constexpr std::int64_t kMostRepeats = 255;

isa::Address start_of(const Call& call, int tile, std::int64_t cols) {
  return isa::address_of(call.region(tile, {1, cols}).view.data);
}

void merge_neighbours(Call& call) {
  const ElementType element = call.format(0).element;
  const std::int64_t length = *static_cast<const std::uint32_t*>(call.scalar());
  const std::int64_t cols = call.valid(1).cols;
  if (length == 0 || length % 64 != 0 || cols % (4 * length) != 0 || cols / (4 * length) > kMostRepeats) {
    call.core().violate({Fault::Misuse,
                         fmt::format("the lists have {} elements and the source {}, but a list needs a multiple of 64, "
                                     "and the source up to {} times four lists",
                                     length, cols, kMostRepeats),
                         "merge what is left over with the form that takes a tile for each list"});
    if (length == 0) return;
  }
  const std::int64_t bytes = length * bytes_of(element);
  const std::int64_t records = bytes / kRecordBytes;
  const isa::Address first = start_of(call, 1, cols);
  issue(call.core(), isa::Merge{element,
                                cols / (4 * length),
                                start_of(call, 0, cols),
                                {first, first + bytes, first + 2 * bytes, first + 3 * bytes},
                                {records, records, records, records},
                                false});
}

}  // namespace

void sort_groups(Call& call) {
  const Shape shape = call.valid(1);
  const std::int64_t padded = round_up(shape.cols, kRecordsInSort);
  call.begin({shape.rows, padded}, Cost::Sorting);
  if (padded != shape.cols && !call.has(kHasTmp)) {
    call.core().violate(
        {Fault::Misuse,
         fmt::format(
             "the rows have {} valid elements, but without a tile for scratch the chip sorts only whole groups of {}",
             shape.cols, kRecordsInSort),
         "pass a tile for scratch"});
  }
  const Region scores = call.read(1, shape);
  const Region indices =
      call.read(2, {call.valid(2).rows == 1 ? std::min<std::int64_t>(shape.rows, 1) : shape.rows, shape.cols});
  const Region dst = call.write(call.row_bytes(0, {shape.rows, padded * kRecordBytes}));
  if (padded != shape.cols)
    call.clobber_tmp((padded <= kMostRepeats * kRecordsInSort ? padded : kRecordsInSort) * element_bytes(scores));
  const Region records = call.scratch(shape_of(dst), dst.element);
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    simd::sort_groups(scores.element, reinterpret_cast<simd::Record*>(records.view.at(row, 0)), scores.view.at(row, 0),
                      indices.view.at(row % indices.rows, 0), shape.cols);
  }
  copy_region(dst, records);
}

void merge_lists(Call& call) {
  if (call.tiles() == 2) return merge_neighbours(call);
  Core& core = call.core();
  const ElementType element = call.format(0).element;
  const std::int64_t size = bytes_of(element);
  isa::Merge merge{element, 1, 0, {}, {}, call.has(kStopsAtFirstEnd)};
  for (int list = 0; list < call.tiles() - 2; ++list) {
    merge.lists[list] = start_of(call, 2 + list, call.valid(2 + list).cols);
    merge.lengths[list] = call.valid(2 + list).cols * size / kRecordBytes;
  }
  merge.dst = start_of(call, 1, std::reduce(merge.lengths.begin(), merge.lengths.end()) * kRecordBytes / size);
  issue(core, merge);
  if (merge.stops_at_first_end) isa::order(core, Pipe::V, Pipe::S, 0);
  issue(core, isa::Barrier{Pipe::V});
  const std::int64_t cols = round_up(call.valid(0).cols, kBlockBytes / size);
  issue(core, isa::Copy{isa::Operand::plain(Space::Ub, element, start_of(call, 0, cols), 0),
                        isa::Operand::plain(Space::Ub, element, merge.dst, 0), 1, cols});
}

void count_bytes(Call& call) {
  constexpr std::int64_t kBins = 256;
  const Shape shape = call.valid(1);
  call.begin(shape);
  if (shape.rows == 0) return;
  const Region src = call.read(1, shape);
  const int byte = call.mode();
  const std::int64_t higher_bytes = element_bytes(src) - 1 - byte;
  // For 16 bits each row has its own higher byte. For 32 all share theirs, which have a row each, the highest first.
  const bool is_by_row = element_bytes(src) == 2;
  const Region prefixes = call.read(2, {is_by_row ? shape.rows * higher_bytes : higher_bytes, 1});
  const Region dst = call.write(0, {shape.rows, kBins});
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    std::uint64_t prefix = 0;
    for (std::int64_t at = 0; at < higher_bytes; ++at)
      prefix = prefix << 8 | read_integer(prefixes, is_by_row ? row : at, 0);
    std::array<std::uint32_t, kBins> counts{};
    for (std::int64_t col = 0; col < shape.cols; ++col) {
      const std::uint64_t bits = (read_integer(src, row, col) & isa::lowest_bits(8 * element_bytes(src))) >> 8 * byte;
      counts[bits % kBins] += bits / kBins == prefix ? 1 : 0;
    }
    std::partial_sum(counts.begin(), counts.end(), reinterpret_cast<std::uint32_t*>(dst.view.at(row, 0)));
  }
}

}  // namespace tilepod::front::vector

namespace tilepod::front {

std::uint64_t records_merged() {
  return issue(Core::calling("TMRGSORT", TILEPOD_CALLER), isa::GetRegister{isa::Register::MergeCounts});
}

}  // namespace tilepod::front
