// Comparisons, and the calls that go by their bits.
#include "front/ascend_c/masks.hpp"
#include "machine/arithmetic.hpp"
#include "machine/operands.hpp"

namespace tilepod::ascend_c {
namespace {

constexpr Tensor kEndOfUb{isa::kStartOfReserve, 0, TPosition::VECCALC, ElementType::U8, false, false, kNoBuffer};

/// On the 910 the word gets there through the end of UB.
void set_compare_register(const Call& call, std::uint64_t word) {
  call.issue(isa::SetRegister{Register::CompareLow, word});
  if (call.core.chip().is_a5) return;
  const Region passage = machine::resolve_bytes(call.core, isa::kStartOfReserve, kBlockBytes);
  call.core.on_pipe(Pipe::V, [&core = call.core, passage, word] {
    core.step({Pipe::V, passage.bytes()});
    machine::report_access(core, Use::Write, passage);
    machine::fill(passage, word);
  });
  call.issue(isa::Barrier{Pipe::V});
}

}  // namespace

void on_vector::compare(Tensor dst, Tensor a, Tensor b, uint64_t scalar, AscendC::CMPMODE mode, Extent extent,
                        Pitches pitches) {
  using enum isa::Comparison;
  static constexpr std::array kByMode = {Lt, Gt, Eq, Le, Ge, Ne};
  TILEPOD_BEGIN_ON_VECTOR(exists(b) ? "Compare" : "Compares", dst, a, b);
  expect_type(call, a, mode == AscendC::CMPMODE::EQ ? kFloats | kInt : kFloats);
  if (exists(dst)) call.expect(dst, "the destination", Space::Ub);
  const Masked masked(call, extent, pitches, a);
  const std::int64_t bytes = static_cast<std::int64_t>(extent.low) * bytes_of(a.element);
  if (masked.is_counted() && bytes % isa::kRepeatBytes != 0) {
    isa::complain(
        call.core,
        fmt::format("the count makes {} bytes, but only whole repeats of {} are compared", bytes, isa::kRepeatBytes),
        "round the count up");
  }
  call.issue(isa::Compare{
      kByMode.at(static_cast<int>(mode)), masked.is_counted() ? bytes / isa::kRepeatBytes : masked.repeats(),
      exists(dst) ? std::optional(dst.address) : std::nullopt, masked.a(a),
      exists(b) ? masked.b(b) : isa::VectorOperand{}, exists(b) ? std::nullopt : std::optional(scalar)});
}

void on_vector::select(Tensor dst, Tensor bits, Tensor a, Tensor b, uint64_t scalar, AscendC::SELMODE mode,
                       bool sets_register, Extent extent, Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR("Select", dst, bits, a, b, kEndOfUb);
  expect_type(call, dst, kFloats);
  const bool has_scalar = mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE;
  if (has_scalar == exists(b))
    call.core.fail("the second source is a scalar in VSEL_TENSOR_SCALAR_MODE, and a tensor in the other modes");
  if (sets_register || has_scalar) call.expect(bits, "the mask", Space::Ub);
  if (sets_register && mode == AscendC::SELMODE::VSEL_CMPMASK_SPR) {
    call.issue(isa::MoveCompareBits{bits.address, true});
  } else if (sets_register) {
    set_compare_register(call, has_scalar ? scalar : bits.address);
  }
  const Masked masked(call, extent, pitches, dst);
  call.issue(isa::Select{isa::Select::Register(mode), masked.repeats(), masked.dst(dst), masked.a(a),
                         has_scalar ? isa::VectorOperand{bits.address} : masked.b(b)});
}

void on_vector::move_compare_bits(Tensor tensor, bool to_register) {
  TILEPOD_BEGIN_ON_VECTOR(to_register ? "SetCmpMask" : "GetCmpMask", tensor);
  call.expect(tensor, "the tensor", Space::Ub);
  call.issue(isa::MoveCompareBits{tensor.address, to_register});
}

uint64_t on_vector::compress(Tensor dst, Tensor src, Tensor bits, int pattern, bool counts, uint32_t count,
                             AscendC::GatherMaskParams pitches) {
  if (is_for_other_kind(false, "GatherMask", TILEPOD_CALLER)) return 0;
  const Call call("GatherMask", TILEPOD_CALLER, {dst, src, bits});
  call.expect(dst, "the destination", Space::Ub);
  call.expect(src, "the source", Space::Ub);
  expect_type(call, src, kWords);
  set_counter_mode(call.core, counts);
  if (counts) set_mask(call.core, 0, count);
  call.issue(isa::Compress{pattern,
                           pitches.repeatTimes,
                           dst.address,
                           {src.address, src.element, pitches.src0BlockStride, pitches.src0RepeatStride},
                           bits.address,
                           pitches.src1RepeatStride});
  set_counter_mode(call.core, false);
  call.order(Pipe::V, Pipe::S);
  return call.value_of(Register::KeptCount);
}

}  // namespace tilepod::ascend_c
