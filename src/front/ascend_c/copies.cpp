// DataCopy and DataCopyPad.
#include "ascend_c/entries/moves.hpp"
#include "front/ascend_c/call.hpp"
#include "front/ascend_c/l2_hint.hpp"
#include "machine/arithmetic.hpp"
#include "machine/operands.hpp"
#include "machine/stores.hpp"

namespace tilepod::ascend_c {
namespace {

using intrinsics::RawField;

bool is_for_cube(const Tensor& dst, const Tensor& src) { return dst.space() != Space::Ub && src.space() != Space::Ub; }

std::int64_t unit_of(Space to) {
  return to == Space::Bias ? intrinsics::kBiasUnit : to == Space::Scaling ? intrinsics::kScalingUnit : kBlockBytes;
}

void check_path(const Call& call, const Tensor& dst, const Tensor& src) {
  const auto [to, from] = std::pair(dst.space(), src.space());
  if (!exists(dst)) call.refuse_place(dst, "the destination", "");
  if (!exists(src)) call.refuse_place(src, "the source", "");
  if (from == Space::Ub && to == Space::L1) {
    call.core.fail({Fault::Misuse, "the way from UB to L1 needs the Matmul object, which tilepod does not support",
                    "go through global memory"});
  }
  const bool has_path = from == Space::Global ? to <= Space::L1
                        : from == Space::Ub   ? to == Space::Ub || to == Space::Global
                                              : from == Space::L1 && to >= Space::Bias;
  if (!has_path) call.core.fail("this form does not copy from {} to {}", name_of(from), name_of(to));
}

void move_blocks(const Call& call, const Tensor& dst, const Tensor& src, RawField count, RawField length,
                 RawField src_gap, RawField dst_gap) {
  check_path(call, dst, src);
  const bool widens = dst.space() == Space::Bias && src.element == ElementType::F16 && dst.element == ElementType::F32;
  if (size_of(dst.element) != size_of(src.element) && !widens)
    call.core.fail("it does not convert {} to {} on the way to {}", type_of(src), type_of(dst), name_of(dst.space()));
  const L2Hint hint(call, src);
  const std::int64_t unit = unit_of(dst.space());
  intrinsics::copy_pieces(call, {dst.space(), pointer_to(dst), dst_gap, unit}, {src.space(), pointer_to(src), src_gap},
                          count, length, unit, dst.element, src.element);
}

/// The pieces of a slice: some along its innermost dimension, at each of the offsets.
struct Slice {
  Slice(const Call& call, std::span<const AscendC::SliceInfo> axes, std::int64_t size)
      : length(axes.front().burstLen * kBlockBytes / size), pitch(length + axes.front().stride) {
    if (length == 0) call.core.fail("burstLen is 0");
    pieces = (std::int64_t{axes.front().endIndex} + 1 - axes.front().startIndex + axes.front().stride) / pitch;
    offsets = {axes.front().startIndex};
    std::int64_t inner = 1;
    for (std::size_t axis = 1; axis < axes.size(); ++axis) {
      if ((inner *= axes[axis - 1].shapeValue) == 0) call.core.fail("shapeValue is 0 in dimension {}", axis - 1);
      const std::vector<std::int64_t> within = std::exchange(offsets, {});
      for (std::int64_t index = axes[axis].startIndex; index <= axes[axis].endIndex; index += axes[axis].stride + 1) {
        for (const std::int64_t offset : within) offsets.push_back(index * inner + offset);
      }
    }
  }

  std::int64_t count() const { return pieces * std::ssize(offsets); }
  std::int64_t start_of(std::int64_t piece) const { return offsets[piece / pieces] + piece % pieces * pitch; }

  std::int64_t length;
  std::int64_t pitch;
  std::int64_t pieces = 0;
  std::vector<std::int64_t> offsets;
};

}  // namespace

void copy_elements(Tensor dst, Tensor src, int64_t count) {
  TILEPOD_BEGIN_ON(is_for_cube(dst, src), "DataCopy", dst, src);
  const std::int64_t bytes = count * src.element_bits() / 8;
  const std::int64_t unit = unit_of(dst.space());
  if (bytes % unit != 0 && call.core.is_checked()) [[unlikely]] {
    call.core.report(
        {Fault::Misaligned,
         fmt::format("DataCopy is given {} bytes, and leaves out the last {}, since it moves only whole blocks of {}",
                     bytes, bytes % unit, unit),
         "round the count up, or use DataCopyPad"},
        Severity::Warning);
  }
  move_blocks(call, dst, src, 1, bytes / unit, 0, 0);
}

void copy_blocks(Tensor dst, Tensor src, AscendC::DataCopyParams pieces) {
  TILEPOD_BEGIN_ON(is_for_cube(dst, src), "DataCopy", dst, src);
  move_blocks(call, dst, src, pieces.blockCount, pieces.blockLen, pieces.srcStride, pieces.dstStride);
}

void copy_to_fractals(Tensor dst, Tensor src, AscendC::Nd2NzParams matrices) {
  TILEPOD_BEGIN_ON(is_for_cube(dst, src), "DataCopy", dst, src);
  check_path(call, dst, src);
  call.expect(src, "the source", Space::Global);
  const L2Hint hint(call, src);
  intrinsics::load_as_fractals(
      call, src.element, dst.space(), dst.address, src.address,
      {matrices.ndNum, matrices.nValue, matrices.dValue, matrices.srcNdMatrixStride, matrices.srcDValue,
       matrices.dstNzC0Stride, matrices.dstNzNStride, matrices.dstNzMatrixStride});
}

void on_vector::load_padded(Tensor dst, Tensor src, AscendC::DataCopyExtParams pieces,
                            AscendC::DataCopyPadParams padding) {
  TILEPOD_BEGIN_ON_VECTOR("DataCopyPad", dst, src);
  call.expect(dst, "the destination", Space::Ub);
  if (padding.isPad) call.issue(isa::SetRegister{Register::PadValue, padding.paddingValue});
  const L2Hint hint(call, src);
  intrinsics::load_bytes(call, dst.element, {Space::Ub, pointer_to(dst), pieces.dstStride},
                         {Space::Global, pointer_to(src), pieces.srcStride}, pieces.blockCount, pieces.blockLen,
                         padding.leftPadding, padding.rightPadding);
}

void on_vector::store_unpadded(Tensor dst, Tensor src, AscendC::DataCopyExtParams pieces) {
  TILEPOD_BEGIN_ON_VECTOR("DataCopyPad", dst, src);
  call.expect(src, "the source", Space::Ub);
  intrinsics::store_bytes(call, dst.element, {Space::Global, pointer_to(dst), pieces.dstStride},
                          {Space::Ub, pointer_to(src), pieces.srcStride}, pieces.blockCount, pieces.blockLen, 0, 0);
}

void on_vector::copy_from_fractals(Tensor dst, Tensor src, AscendC::Nz2NdParamsFull matrices) {
  TILEPOD_BEGIN_ON_VECTOR("DataCopy", dst, src);
  call.expect(src, "the source", Space::Ub);
  const std::int64_t size = bytes_of(src.element);
  const std::int64_t row_bytes = isa::kFractalRows * size;
  Operand to = Operand::plain(Space::Global, dst.element, dst.address, matrices.dstDStride * size);
  Operand from{
      Space::Ub, src.element, src.address, {row_bytes}, {size, isa::kFractalRows, matrices.srcNStride * row_bytes}};
  for (int matrix = 0; matrix < matrices.ndNum; ++matrix) {
    call.issue(isa::Copy{to, from, matrices.nValue, matrices.dValue});
    to.address += matrices.dstNdMatrixStride * size;
    from.address += matrices.srcNdMatrixStride * isa::kFractalRows * row_bytes;
  }
}

void on_vector::copy_slices(Tensor dst, Tensor src, const AscendC::SliceInfo* to, const AscendC::SliceInfo* from,
                            int dimensions) {
  TILEPOD_BEGIN_ON_VECTOR("DataCopy", dst, src);
  check_path(call, dst, src);
  if (dimensions < 1 || dimensions > AscendC::K_MAX_DIM)
    call.core.fail("a slice has 1 to {} dimensions, and not {}", AscendC::K_MAX_DIM, dimensions);
  const std::int64_t size = bytes_of(src.element);
  const Slice written(call, std::span(to, dimensions), size);
  const Slice read(call, std::span(from, dimensions), size);
  if (written.length != read.length || written.count() != read.count()) {
    call.core.fail("the source has {} pieces of {} elements, but the destination {} of {}", read.count(), read.length,
                   written.count(), written.length);
  }
  const std::int64_t at_once = written.pieces == read.pieces ? read.pieces : 1;
  for (std::int64_t piece = 0; piece < read.count(); piece += at_once) {
    call.issue(isa::Copy{
        Operand::plain(dst.space(), dst.element, dst.address + written.start_of(piece) * size, written.pitch * size),
        Operand::plain(src.space(), src.element, src.address + read.start_of(piece) * size, read.pitch * size), at_once,
        read.length});
  }
}

void on_vector::fill_global(Tensor dst, int64_t count, uint64_t bits) {
  TILEPOD_BEGIN_ON_VECTOR("Fill", dst);
  call.core.on_pipe(Pipe::Mte3, [&core = call.core, dst, count, bits] {
    constexpr std::int64_t kAtOnce = 16384;
    machine::Scratch scratch;
    const Region values = scratch.rows(1, kAtOnce, dst.element);
    machine::fill(values, bits);
    core.aim_at(Pipe::Mte3);
    const Region all =
        machine::resolve(core, Operand::plain(Space::Global, dst.element, dst.address, 0), 1, count, Use::Write);
    for (std::int64_t first = 0; first < count; first += kAtOnce) {
      const Region part = all.part(0, first, 1, std::min(kAtOnce, count - first));
      core.step({Pipe::Mte3, part.bytes()});
      machine::store(core, part, values.part(0, 0, 1, part.cols));
    }
  });
}

}  // namespace tilepod::ascend_c
