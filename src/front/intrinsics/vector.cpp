// The intrinsics of the 910's vector unit.
#include "front/intrinsics/call.hpp"
#include "tilepod/intrinsics/vector_910.hpp"

namespace tilepod::intrinsics {
namespace {

using isa::Arithmetic;
using isa::VectorOperand;

/// An operand as the program gives it.
template <typename T>
VectorOperand given(const T* pointer, RawField block_pitch, RawField repeat_pitch) {
  return {address_of(pointer), element_behind<T>(), block_pitch, repeat_pitch, std::is_void_v<T>};
}

struct Widths {
  int block_pitch;
  int repeat_pitch;
  int repeats = 8;
};

constexpr Widths kWithOneSource = {16, 12};
constexpr Widths kWithTwoSources = {8, 8};
constexpr Widths kOfReductions = {16, 16};

/// Cuts the fields of an operation's operands to their widths, and returns its repeats.
std::int64_t fit(const Call& call, Widths widths, RawField repeats, bool is_counted,
                 std::initializer_list<VectorOperand*> operands) {
  is_counted = is_counted && (call.value_of(Register::Control) & isa::kCounterMode) != 0;
  repeats = call.field("the number of repeats", repeats, widths.repeats, !is_counted);
  for (VectorOperand* operand : operands) {
    const bool moves_on =
        is_counted
            ? isa::bits_of(call.value_of(Register::MaskLow), 0, 32) * bytes_of(operand->element) > isa::kRepeatBytes
            : repeats > 1;
    operand->block_pitch = call.field("a pitch between blocks", operand->block_pitch, widths.block_pitch);
    operand->repeat_pitch = call.field("a pitch between repeats", operand->repeat_pitch, widths.repeat_pitch, moves_on);
  }
  return repeats;
}

void calculate(const Call& call, Widths widths, isa::Elementwise elementwise) {
  elementwise.repeats = fit(call, widths, elementwise.repeats, elementwise.op != Arithmetic::Copy,
                            {&elementwise.dst, &elementwise.a, &elementwise.b});
  call.issue(elementwise);
}

void reduce(const Call& call, isa::Reduce reduction) {
  reduction.repeats = fit(call, kOfReductions, reduction.repeats, true, {&reduction.src});
  reduction.dst_pitch = call.field("the destination's pitch", reduction.dst_pitch, 16);
  call.issue(reduction);
}

isa::Reduce::Result result_of(const Call& call, Order_t order) {
  return isa::Reduce::Result(call.field("the order", order, 2));
}

void compare(const Call& call, Widths widths, isa::Compare comparison) {
  comparison.repeats = fit(call, widths, comparison.repeats, !comparison.dst, {&comparison.a, &comparison.b});
  call.issue(comparison);
}

void select(const Call& call, int mode, RawField repeats, VectorOperand dst, VectorOperand a, VectorOperand b) {
  if (mode < 0 || mode > 2) isa::refuse(call.core, fmt::format("the mode is {}, but must be 0, 1 or 2", mode));
  repeats = fit(call, kWithTwoSources, repeats, true, {&dst, &a, &b});
  call.issue(isa::Select{isa::Select::Register(mode), repeats, dst, a, b});
}

void broadcast(const Call& call, RawField repeats, VectorOperand dst, const void* src) {
  repeats = fit(call, kWithOneSource, repeats, false, {&dst});
  call.issue(isa::Broadcast{repeats, dst, address_of(src)});
}

void gather(const Call& call, bool takes_blocks, RawField repeats, VectorOperand dst, const void* offsets,
            uint32_t base) {
  repeats = fit(call, {8, 12}, repeats, !takes_blocks, {&dst});
  call.issue(isa::Gather{takes_blocks, repeats, dst, address_of(offsets), base});
}

void compress(const Call& call, RawField pattern, RawField repeats, const void* dst, VectorOperand src,
              const void* bits, RawField bits_pitch) {
  repeats = fit(call, {8, 16, 16}, repeats, false, {&src});
  call.issue(isa::Compress{static_cast<int>(call.field("the pattern", pattern, 8)), repeats, address_of(dst), src,
                           address_of(bits),
                           call.field("the pitch of the bits", bits_pitch, 8, pattern == 0 && repeats > 1)});
}

/// The array may hold only the lists that are in use.
template <typename T>
void merge(const Call& call, T* dst, T* const* lists, RawField repeats, std::array<RawField, 4> lengths, bool stops,
           RawField in_use) {
  isa::Merge operation{
      element_of<T>(), call.field("the number of repeats", repeats, 8), address_of(dst), {}, {}, stops};
  for (int list = 0; list < 4; ++list) {
    if (isa::bits_of(in_use, list, 1) == 0) continue;
    operation.lists[list] = address_of(lists[list]);
    operation.lengths[list] = call.field("a list's length", lengths[list], 16);
  }
  call.issue(operation);
}

isa::Transpose::Blocks blocks_from(const void* first) {
  isa::Transpose::Blocks blocks{};
  for (std::size_t row = 0; row < blocks.size(); ++row) blocks[row] = address_of(first) + row * isa::kBlockBytes;
  return blocks;
}

void transpose_blocks(const Call& call, ElementType element, ub_addr8_t dst, ub_addr8_t src, RawField repeats,
                      RawField dst_pitch, RawField src_pitch, bool to_high_half = false, bool from_high_half = false) {
  const auto blocks_in = [&call](ub_addr8_t name) {
    if (name < VA0 || name > VA6) {
      isa::refuse(call.core,
                  fmt::format("it takes VA{} and the next, but there are only VA0 to VA7", static_cast<int>(name)));
    }
    isa::Transpose::Blocks blocks{};
    for (int row = 0; row < std::ssize(blocks); ++row)
      blocks[row] = call.value_of(Register(static_cast<int>(Register::BlockAddresses) + 8 * name + row));
    return blocks;
  };
  call.issue(isa::Transpose{element, call.field("the number of repeats", repeats, 8), blocks_in(dst), blocks_in(src),
                            call.field("the destination's pitch", dst_pitch, 16),
                            call.field("the source's pitch", src_pitch, 16), to_high_half, from_high_half});
}

/// A count past the width shifts every bit out, in any type.
std::uint64_t shift_of(uint32_t count) { return std::min<uint32_t>(count, 64); }

}  // namespace

#define TILEPOD_DST given(dst, dst_block, dst_repeat)
#define TILEPOD_A given(a, a_block, a_repeat)
#define TILEPOD_B given(b, b_block, b_repeat)

#define TILEPOD_VECTOR_UNARY_BODY(T, name, op, relu) \
  calculate(call, kWithOneSource, {Arithmetic::op, repeats, TILEPOD_DST, TILEPOD_A})
#define TILEPOD_VECTOR_BINARY_BODY(T, name, op, relu) \
  calculate(call, kWithTwoSources, {Arithmetic::op, repeats, TILEPOD_DST, TILEPOD_A, TILEPOD_B, {}, relu})
#define TILEPOD_VECTOR_SCALAR_BODY(T, name, op, relu) \
  calculate(call, kWithOneSource, {Arithmetic::op, repeats, TILEPOD_DST, TILEPOD_A, {}, bits_of_element(scalar)})
#define TILEPOD_VECTOR_WIDENING_BODY TILEPOD_VECTOR_BINARY_BODY
#define TILEPOD_VECTOR_WIDENING_SCALAR_BODY TILEPOD_VECTOR_SCALAR_BODY
#define TILEPOD_VECTOR_NARROWING_BODY(T, name, op, To) TILEPOD_VECTOR_BINARY_BODY(T, name, op, true)
#define TILEPOD_VECTOR_PLAIN_SHIFT_BODY(T, name, op, relu) \
  calculate(call, kWithOneSource, {Arithmetic::op, repeats, TILEPOD_DST, TILEPOD_A, {}, shift_of(count)})
#define TILEPOD_VECTOR_SHIFT_BODY(T, name, op, relu)                                          \
  calculate(call, kWithOneSource,                                                             \
            {rounds && std::is_signed_v<T> ? Arithmetic::ShiftRightRounding : Arithmetic::op, \
             repeats,                                                                         \
             TILEPOD_DST,                                                                     \
             TILEPOD_A,                                                                       \
             {},                                                                              \
             shift_of(count)})
#define TILEPOD_VECTOR_DUPLICATE_BODY(T, name, op, relu) \
  static_cast<void>(a_block + a_repeat),                 \
      calculate(call, kWithOneSource, {Arithmetic::op, repeats, TILEPOD_DST, {}, {}, bits_of_element(scalar)})
#define TILEPOD_VECTOR_DEQUANTISE_BODY(T, name, op, relu) \
  calculate(call, {16, 8}, {Arithmetic::op, repeats, TILEPOD_DST, TILEPOD_A})
#define TILEPOD_VECTOR_CONVERT_BODY(T, name, To, rounding) \
  calculate(call, kWithOneSource,                          \
            {Arithmetic::Convert, repeats, TILEPOD_DST, TILEPOD_A, {}, {}, false, Rounding::rounding})
TILEPOD_ARITHMETIC(TILEPOD_DEFINE)
TILEPOD_CONVERSIONS(TILEPOD_DEFINE)

#define TILEPOD_REDUCE_TO(op, group, result) \
  reduce(call, {Arithmetic::op, isa::Reduce::Group::group, result, repeats, address_of(dst), dst_repeat, TILEPOD_A})
#define TILEPOD_VECTOR_REDUCE_BODY(T, name, op, group) TILEPOD_REDUCE_TO(op, group, isa::Reduce::Result::Value)
#define TILEPOD_VECTOR_SUM_BODY(T, name, op, group) \
  TILEPOD_REDUCE_TO(op, group, to_register ? isa::Reduce::Result::Register : isa::Reduce::Result::Value)
#define TILEPOD_VECTOR_EXTREME_BODY(T, name, op, group) TILEPOD_REDUCE_TO(op, group, result_of(call, order))
TILEPOD_REDUCTIONS(TILEPOD_DEFINE)

// The bits of the repeats follow each other, whatever the destination's pitches say.
#define TILEPOD_COMPARE_INTO(widths, op, ...) \
  static_cast<void>(dst_block + dst_repeat), compare(call, widths, {isa::Comparison::op, repeats, __VA_ARGS__})
#define TILEPOD_COMPARE_TO_REGISTER_BODY(T, name, op) \
  TILEPOD_COMPARE_INTO(kWithTwoSources, op, {}, TILEPOD_A, TILEPOD_B)
#define TILEPOD_COMPARE_BODY(T, name, op) \
  TILEPOD_COMPARE_INTO(kWithTwoSources, op, address_of(dst), TILEPOD_A, TILEPOD_B)
#define TILEPOD_COMPARE_SCALAR_BODY(T, name, op) \
  TILEPOD_COMPARE_INTO(kWithOneSource, op, address_of(dst), TILEPOD_A, {}, bits_of_element(scalar))
TILEPOD_COMPARISONS(TILEPOD_DEFINE)

#define TILEPOD_SELECT_IN(T, mode) \
  select(call, mode, repeats, TILEPOD_DST, TILEPOD_A, given(static_cast<const T*>(b), b_block, b_repeat))
#define TILEPOD_SELECT_BODY(T, name) TILEPOD_SELECT_IN(T, mode.value)
#define TILEPOD_SELECT_BY_REGISTER_BODY(T, name) TILEPOD_SELECT_IN(T, 0)
#define TILEPOD_BROADCAST_BODY(T, name) broadcast(call, repeats, TILEPOD_DST, src)
#define TILEPOD_GATHER_BODY(T, name) gather(call, false, repeats, given(dst, 1, dst_repeat), offsets, base)
#define TILEPOD_GATHER_BLOCKS_BODY(T, name) gather(call, true, repeats, TILEPOD_DST, offsets, base)
#define TILEPOD_COMPRESS_BODY(T, name) compress(call, pattern.value, repeats, dst, TILEPOD_A, bits, bits_repeat)
#define TILEPOD_SORT_BODY(T, name)                                                                        \
  call.issue(isa::Sort{element_of<T>(), call.field("the number of repeats", repeats, 8), address_of(dst), \
                       address_of(scores), address_of(indices)})
#define TILEPOD_MERGE_BODY(T, name) merge(call, dst, lists, repeats, {first, second, third, fourth}, stops, in_use)
#define TILEPOD_PACKED_MERGE_BODY(T, name)                                                                       \
  using isa::bits_of;                                                                                            \
  merge(call, dst, lists, bits_of(config, 0, 8),                                                                 \
        {bits_of(lengths, 0, 16), bits_of(lengths, 16, 16), bits_of(lengths, 32, 16), bits_of(lengths, 48, 16)}, \
        bits_of(config, 12, 1) != 0, bits_of(config, 8, 4))
#define TILEPOD_TRANSPOSE_BODY(T, name) \
  call.issue(isa::Transpose{ElementType::U16, 1, blocks_from(dst), blocks_from(src)})
TILEPOD_REARRANGEMENTS(TILEPOD_DEFINE)

void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat) {
  transpose_blocks(TILEPOD_THIS_INTRINSIC, ElementType::U16, dst, src, repeats, dst_repeat, src_repeat);
}

void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat) {
  transpose_blocks(TILEPOD_THIS_INTRINSIC, ElementType::U32, dst, src, repeats, dst_repeat, src_repeat);
}

void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, RawField repeats, RawField dst_repeat, RawField src_repeat,
                          bool to_high_half, bool from_high_half) {
  transpose_blocks(TILEPOD_THIS_INTRINSIC, ElementType::U8, dst, src, repeats, dst_repeat, src_repeat, to_high_half,
                   from_high_half);
}

}  // namespace tilepod::intrinsics
