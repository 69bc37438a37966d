// The vector unit's calls that move elements about.
#include "front/ascend_c/masks.hpp"
#include "front/ascend_c/regions.hpp"
#include "machine/vector/repeats.hpp"

namespace tilepod::ascend_c {
namespace {

isa::Transpose::Blocks neighbouring_blocks(isa::Address first) {
  isa::Transpose::Blocks blocks{};
  for (std::size_t row = 0; row < blocks.size(); ++row) blocks[row] = first + row * kBlockBytes;
  return blocks;
}

/// Each image is a matrix of `rows` by `cols`.
void turn_images(const Call& call, const Tensor& dst, const Tensor& src, const Tensor& scratch, std::uint32_t images,
                 std::uint32_t rows, std::uint32_t cols) {
  const Region from = rows_of(call, src, {images * rows, cols, cols});
  const Region to = rows_of(call, dst, {images * cols, rows, rows});
  run_passes(call, {2, {from}, {to}, exists(scratch) ? &scratch : nullptr}, [=] {
    machine::Scratch room;
    const Region values = room.apart_from(to, from);
    for (std::int64_t image = 0; image < images; ++image) {
      const Region turned = to.part(image * cols, 0, cols, rows).transposed();
      machine::report_flow(call.core, turned, from.part(image * rows, 0, rows, cols));
      machine::copy_region(turned.transposed(), values.part(image * rows, 0, rows, cols).transposed());
    }
  });
}

}  // namespace

void on_vector::broadcast(Tensor dst, Tensor src, int32_t repeats, AscendC::BrcbRepeatParams pitches) {
  TILEPOD_BEGIN_ON_VECTOR("Brcb", dst, src);
  call.expect(dst, "the destination", Space::Ub);
  call.expect(src, "the source", Space::Ub);
  expect_type(call, dst, kWords);
  call.issue(isa::Broadcast{call.field("repeatTime", repeats, 8),
                            {dst.address, dst.element, pitches.dstBlkStride, pitches.dstRepStride},
                            src.address});
}

void on_vector::gather(Tensor dst, Tensor src, Tensor offsets, uint32_t base, bool takes_blocks, Extent extent,
                       Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR(takes_blocks ? "Gatherb" : "Gather", dst, src, offsets);
  call.expect(src, "the source", Space::Ub);
  call.expect(offsets, "the tensor of offsets", Space::Ub);
  if (!takes_blocks) expect_type(call, dst, kWords);
  const Masked masked(call, extent, pitches, dst);
  call.issue(isa::Gather{takes_blocks, masked.repeats(), masked.dst(dst), offsets.address, src.address + base});
}

void on_vector::interpolate(Tensor dst, Tensor src, Tensor offsets, Tensor weights, Tensor scratch, Extent across,
                            bool by_block, uint16_t dst_block, uint16_t dst_pitch, int down) {
  using isa::kBlocksInRepeat;
  TILEPOD_BEGIN_ON_VECTOR("BilinearInterpolation", dst, src, offsets, weights, scratch);
  expect_type(call, dst, kHalf);
  const std::int64_t in_block = kBlockBytes / bytes_of(dst.element);
  const std::int64_t terms = std::int64_t{across.repeats} * down;
  if (terms == 0) return;
  // The blocks are gathered into the scratch, and weighed and added up there.
  scratch.element = dst.element;
  call.issue(isa::Gather{true, terms, {scratch.address, scratch.element}, offsets.address, src.address});
  call.issue(isa::Barrier{Pipe::V});
  const auto rows_in = [call](const Tensor& tensor, std::uint32_t rows, std::uint32_t cols, std::uint32_t pitch) {
    return rows_of(call, tensor, {rows, cols, pitch});
  };
  const Region blocks = rows_in(scratch, terms * kBlocksInRepeat, in_block, in_block);
  const Region factors = rows_in(weights, by_block ? blocks.rows : terms, 1, 1);
  const Masked masked(call, across, Pitches(dst_block, dst_pitch / in_block), dst);
  call.core.on_pipe(Pipe::V, [=, to = masked.dst(dst)] {
    const machine::Repeats repeats(call.core, down, machine::Masking::Obeyed, {to});
    call.core.step({.pipe = Pipe::V,
                    .amount = blocks.bytes(),
                    .flow = events::Flow::Rearranging,
                    .repeats = static_cast<std::uint32_t>(3 * terms)});
    machine::report_access(call.core, Use::Read, blocks);
    machine::report_access(call.core, Use::Read, factors);
    const Region products = rows_in(scratch, terms, kBlocksInRepeat * in_block, kBlocksInRepeat * in_block);
    machine::compute(simd::BinaryOp::Mul, by_block ? blocks : products, machine::in(by_block ? blocks : products),
                     machine::across(factors));
    const Region sums = rows_in(scratch, down, products.cols, across.repeats * products.cols);
    for (std::int64_t term = 1; term < across.repeats; ++term) {
      machine::compute(simd::BinaryOp::Add, sums, machine::in(sums),
                       machine::in(sums.part(0, term * sums.cols, down, sums.cols)));
    }
    for (const machine::Piece& piece : repeats.pieces()) {
      const Region part = repeats.region(to, piece);
      machine::report_access(call.core, Use::Write, part);
      machine::copy_region(part, sums.part(piece.first_repeat, piece.first, part.rows, part.cols));
    }
  });
}

void on_vector::sort(Tensor dst, Tensor scores, Tensor indices, int32_t repeats) {
  TILEPOD_BEGIN_ON_VECTOR("Sort32", dst, scores, indices);
  expect_type(call, scores, kFloats);
  for (const Tensor& tensor : {dst, scores, indices}) call.expect(tensor, "an operand", Space::Ub);
  call.issue(
      isa::Sort{scores.element, call.field("repeatTime", repeats, 8), dst.address, scores.address, indices.address});
}

void on_vector::merge(Tensor dst, SortedLists lists, AscendC::MrgSort4Info merge) {
  TILEPOD_BEGIN_ON_VECTOR("MrgSort", dst, lists.lists[0], lists.lists[1], lists.lists[2], lists.lists[3]);
  expect_type(call, dst, kFloats);
  call.expect(dst, "the destination", Space::Ub);
  if (merge.validBit != 3 && merge.validBit != 7 && merge.validBit != 15)
    call.core.fail("validBit is {}, but must be 3, 7 or 15", merge.validBit);
  isa::Merge operation{dst.element, merge.repeatTimes, dst.address, {}, {}, merge.ifExhaustedSuspension};
  for (int list = 0; merge.validBit >> list != 0; ++list) {
    operation.lists[list] = lists.lists[list].address;
    operation.lengths[list] = merge.elementLengths[list];
  }
  call.issue(operation);
}

void on_vector::transpose(Tensor dst, Tensor src, Tensor scratch, AscendC::TransposeParamsExt shape) {
  using enum AscendC::TransposeType;
  TILEPOD_BEGIN_ON_VECTOR("Transpose", dst, src, scratch);
  const std::uint32_t pixels = shape.hSize * shape.wSize;
  if (shape.transposeType == TRANSPOSE_NCHW2NHWC)
    return turn_images(call, dst, src, scratch, shape.nSize, shape.cSize, pixels);
  if (shape.transposeType == TRANSPOSE_NHWC2NCHW)
    return turn_images(call, dst, src, scratch, shape.nSize, pixels, shape.cSize);
  expect_type(call, src, kShorts | kHalf | types_with(ElementType::BF16));
  for (const Tensor& tensor : {dst, src}) call.expect(tensor, "an operand", Space::Ub);
  call.issue(isa::Transpose{ElementType::U16, 1, neighbouring_blocks(dst.address), neighbouring_blocks(src.address)});
}

void on_vector::transpose_blocks(ElementType element, const Blocks& dst, const Blocks& src,
                                 AscendC::TransDataTo5HDParams pitches) {
  TILEPOD_BEGIN_ON_VECTOR("TransDataTo5HD");
  if (size_of(element) > 4) call.core.fail("it takes elements of 1, 2 or 4 bytes, and is given {}", name_of(element));
  call.issue(isa::Transpose{element, pitches.repeatTimes, std::to_array(dst.addresses), std::to_array(src.addresses),
                            pitches.dstRepStride, pitches.srcRepStride, pitches.dstHighHalf, pitches.srcHighHalf});
}

}  // namespace tilepod::ascend_c
