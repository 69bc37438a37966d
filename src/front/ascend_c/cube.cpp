// The cube's loads, its product and its stores.
#include "ascend_c/entries/moves.hpp"
#include "front/ascend_c/l2_hint.hpp"

namespace tilepod::ascend_c {
namespace {

void expect_left_or_right(const Call& call, const Tensor& dst) {
  if (dst.space() != Space::L0A && dst.space() != Space::L0B) call.refuse_place(dst, "the destination", "L0A or L0B");
}

intrinsics::Conversion checked_conversion(const Call& call, const Tensor& dst, const Tensor& src, QuantMode_t mode) {
  call.expect(src, "the source", Space::L0C);
  if (!exists(dst) || (dst.space() != Space::Global && dst.space() != Space::L1))
    call.refuse_place(dst, "the destination", "GM or L1");
  const intrinsics::Conversion conversion = intrinsics::conversion_of(call, mode, src.element);
  if (size_of(conversion.to) != size_of(dst.element)) {
    call.core.fail({Fault::Misuse,
                    fmt::format("quantPre {} makes {} of {}, but the destination holds {}", static_cast<int>(mode),
                                name_of(conversion.to), type_of(src), type_of(dst)),
                    "choose the QuantMode_t for these two types, such as F322F16"});
  }
  return conversion;
}

/// Brings a word for each column from L1, between the stores before and after it.
void load_scales(const Call& call, isa::Address scales, std::int64_t cols) {
  call.issue(isa::Barrier{Pipe::Fix});
  const std::int64_t bytes = cols * bytes_of(ElementType::U64);
  call.issue(isa::Copy{Operand::plain(Space::Scaling, ElementType::U64, 0, bytes),
                       Operand::plain(Space::L1, ElementType::U64, scales, bytes), 1, cols});
  call.issue(isa::SetRegister{Register::FixpipeTables, 0});
  call.issue(isa::Barrier{Pipe::Fix});
}

}  // namespace

void on_cube::load_fractals(Tensor dst, Tensor src, AscendC::LoadData2DParams load) {
  TILEPOD_BEGIN_ON_CUBE("LoadData", dst, src);
  if (src.position != TPosition::GM) call.expect(src, "the source", Space::L1);
  if (src.space() == Space::L1 || dst.space() != Space::L1) expect_left_or_right(call, dst);
  if (load.ifTranspose && src.space() == Space::Global) call.core.fail("it transposes only on the way from L1");
  const L2Hint hint(call, src);
  intrinsics::load_fractals(call, dst.space(), pointer_to(dst), src.space(), pointer_to(src),
                            {load.startIndex, load.repeatTimes, load.srcStride, load.dstGap, load.addrMode,
                             intrinsics::bits_to_turn(call, static_cast<int>(src.element_bits()), load.ifTranspose)});
}

void on_cube::turn_fractals(Tensor dst, Tensor src, AscendC::LoadData2dTransposeParams load) {
  TILEPOD_BEGIN_ON_CUBE("LoadDataWithTranspose", dst, src);
  call.expect(src, "the source", Space::L1);
  expect_left_or_right(call, dst);
  intrinsics::load_fractals(call, dst.space(), pointer_to(dst), Space::L1, pointer_to(src),
                            {load.startIndex, load.repeatTimes, load.srcStride, load.dstGap, load.addrMode,
                             static_cast<int>(src.element_bits()), load.dstFracGap});
}

void on_cube::load_sparse(Tensor dst, Tensor src, Tensor indices, AscendC::LoadData2DParams load) {
  TILEPOD_BEGIN_ON_CUBE("LoadDataWithSparse", dst, src, indices);
  call.expect(dst, "the destination", Space::L0B);
  call.expect(src, "the source", Space::L1);
  call.expect(indices, "the tensor of indices", Space::L1);
  intrinsics::load_fractals(call, Space::L0B, pointer_to(dst), Space::L1, pointer_to(src),
                            {load.startIndex, load.repeatTimes, 1, 0, 0});
  call.issue(
      isa::LoadIndices{dst.address, indices.address + load.startIndex * isa::kFractalBytes / 4, load.repeatTimes});
}

void on_cube::unfold(Tensor dst, Tensor src, AscendC::LoadData3DParamsV2Pro window) {
  TILEPOD_BEGIN_ON_CUBE("LoadData", dst, src);
  call.expect(src, "the source", Space::L1);
  expect_left_or_right(call, dst);
  const auto extent = [&](int index) {
    return isa::bits_of(window.extConfig, 16 * index, 16) / (src.is_int4 && index % 2 == 0 ? 2 : 1);
  };
  const auto filter = [&](int index, bool adds_256) {
    return isa::Unfold::Filter{isa::bits_of(window.filterConfig, 16 + 8 * index, 8) + (adds_256 ? 256 : 0),
                               isa::bits_of(window.filterConfig, 8 * index, 8),
                               isa::bits_of(window.filterConfig, 32 + 8 * index, 8)};
  };
  const isa::Unfold unfold{dst.space(),
                           dst.address,
                           src.address,
                           src.element,
                           extent(3),
                           extent(1),
                           extent(2),
                           extent(0),
                           window.channelSize / (src.is_int4 ? 2 : 1),
                           filter(0, window.filterSizeW),
                           filter(1, window.filterSizeH),
                           window.enTranspose,
                           window.fMatrixCtrl};
  if (unfold.channels * bytes_of(src.element) % kBlockBytes != 0)
    call.core.fail("channelSize is {}, but tilepod supports only channels that fill whole blocks", window.channelSize);
  call.issue(unfold);
}

void on_cube::fill(Tensor dst, AscendC::InitConstValueParams<uint32_t> pattern) {
  TILEPOD_BEGIN_ON_CUBE("Fill", dst);
  if (dst.space() < Space::L1 || dst.space() > Space::L0B) call.refuse_place(dst, "the destination", "L1, L0A or L0B");
  intrinsics::fill_pieces(call, dst.space(), dst.address, pattern.repeatTimes, pattern.blockNum, pattern.dstGap,
                          pattern.initValue);
}

void on_cube::multiply(Tensor c, Tensor a, Tensor b, Tensor bias, AscendC::MmadParams product, bool is_sparse) {
  using Start = isa::Multiply::Start;
  TILEPOD_BEGIN_ON_CUBE(is_sparse ? "MmadWithSparse" : "Mmad", c, a, b, bias);
  call.expect(c, "the result", Space::L0C);
  call.expect(a, "the left matrix", Space::L0A);
  call.expect(b, "the right matrix", Space::L0B);
  const bool is_whole = a.element == ElementType::I8;
  if (a.element != b.element || a.is_int4 != b.is_int4 || (!is_whole && a.element < ElementType::F16) ||
      c.element != (is_whole ? ElementType::I32 : ElementType::F32)) {
    call.core.fail("the cube does not multiply {} by {} into {}", type_of(a), type_of(b), type_of(c));
  }
  const std::int64_t m = call.field("m", product.m, 12);
  const std::int64_t k = call.field("k", product.k, 12);
  const std::int64_t n = call.field("n", product.n, 12);
  if (m * k * n == 0) return;
  const bool has_table = exists(bias) ? bias.space() == Space::Bias : product.cmatrixSource;
  const Start start = product.cmatrixInitVal && !product.isBias ? Start::Zero
                      : has_table                               ? Start::Bias
                                                                : Start::Accumulator;
  call.issue(isa::Multiply{a.element, c.address, a.address, b.address, m, k, n, start, bias.address,
                           isa::UnitFlag(call.field("unitFlag", product.unitFlag, 2)), product.kDirectionAlign,
                           m == 1 && !(product.disableGemv && call.core.chip().is_a5), a.is_int4, is_sparse});
}

void on_cube::fixpipe(Tensor dst, Tensor src, Tensor scales, AscendC::FixpipeParamsV220 move, bool to_rows) {
  TILEPOD_BEGIN_ON_CUBE("Fixpipe", dst, src, scales);
  const intrinsics::Conversion conversion = checked_conversion(call, dst, src, move.quantPre);
  to_rows = to_rows && dst.space() == Space::Global;
  if (to_rows) {
    call.issue(isa::SetRegister{Register::NdParameters, move.ndNum | std::uint64_t{move.srcNdStride} << 16 |
                                                            std::uint64_t{move.dstNdStride} << 32});
  }
  if (to_rows && move.ndNum == 0) return;
  const bool loads_scales = conversion.is_by_column && exists(scales);
  if (loads_scales) call.expect(scales, "the tensor of scales", Space::L1);
  if (conversion.quantisation != isa::Fixpipe::Quantisation::None && !conversion.is_by_column)
    call.issue(isa::SetRegister{Register::QuantScale, move.deqScalar});
  const std::int64_t size = bytes_of(dst.element);
  const std::int64_t word = bytes_of(ElementType::U64);
  const std::int64_t at_once =
      loads_scales ? static_cast<std::int64_t>(call.core.buffer_bytes(Space::Scaling)) / word : move.nSize;
  for (std::int64_t first = 0; first < move.nSize; first += at_once) {
    const std::int64_t cols = std::min(at_once, move.nSize - first);
    if (loads_scales) load_scales(call, scales.address + first * word, cols);
    intrinsics::empty_accumulator(call, dst.space(), dst.address + first * size * (to_rows ? 1 : move.dstStride),
                                  src.address + first * move.srcStride * bytes_of(src.element), src.element,
                                  {cols, move.mSize, move.dstStride, move.srcStride, move.unitFlag, move.quantPre,
                                   move.reluEn ? 1 : 0, move.isChannelSplit, to_rows});
  }
}

void on_cube::empty_accumulator(Tensor dst, Tensor src, AscendC::DataCopyCO12DstParams move) {
  TILEPOD_BEGIN_ON_CUBE("DataCopy", dst, src);
  checked_conversion(call, dst, src, move.quantPre);
  intrinsics::empty_accumulator(call, dst.space(), dst.address, src.address, src.element,
                                {move.nSize, move.mSize, move.dstStride, move.srcStride, move.unitFlag, move.quantPre,
                                 move.reluPre, move.channelSplit, move.nz2ndEn});
}

}  // namespace tilepod::ascend_c
