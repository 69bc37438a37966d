// The runtime's side of Ascend C's vector calls. On a cube core they do nothing.
#pragma once

#include "ascend_c/entries/tensor.hpp"
#include "ascend_c/parameters/vector.hpp"

#pragma GCC visibility push(default)
namespace tilepod::ascend_c {

/// Which elements a call works on, and what it does to the core's mask.
struct Extent {
  enum class Form : uint8_t {
    Count,       // of neighbours; it leaves the mask at rest
    CountAsSet,  // the same by the core's mask
    First,       // so many of each repeat
    Bits,
    AsSet,
  };

  Form form;
  int32_t repeats;
  uint64_t low;
  uint64_t high;
};

template <bool kSetsMask = true>
constexpr Extent counted(int64_t count) {
  return {kSetsMask ? Extent::Form::Count : Extent::Form::CountAsSet, 1, static_cast<uint64_t>(count), 0};
}

/// A mask as programs give it: a number of elements, or two words of bits.
class Mask {
 public:
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, uint64_t>, int> = 0>
  TILEPOD_INLINE Mask(Number first) : form_(Extent::Form::First), low_(first) {}
  TILEPOD_INLINE Mask(const uint64_t* bits) : form_(Extent::Form::Bits), bits_(bits) {}

  template <bool kSetsMask = true>
  TILEPOD_INLINE Extent in(int32_t repeats) const {
    if (!kSetsMask) return {Extent::Form::AsSet, repeats, 0, 0};
    return form_ == Extent::Form::Bits ? Extent{form_, repeats, bits_[0], bits_[1]} : Extent{form_, repeats, low_, 0};
  }

 private:
  Extent::Form form_;
  uint64_t low_ = 0;
  const uint64_t* bits_ = nullptr;
};

/// In blocks. A call with a count ignores them.
struct Pitches {
  constexpr Pitches(uint16_t dst_block = 1, uint16_t dst_repeat = 8, uint16_t a_block = 1, uint16_t a_repeat = 8)
      : block{dst_block, a_block, 1}, repeat{dst_repeat, a_repeat, 8} {}
  constexpr Pitches(const AscendC::UnaryRepeatParams& given)
      : Pitches(given.dstBlkStride, given.dstRepStride, given.srcBlkStride, given.srcRepStride) {}
  constexpr Pitches(const AscendC::BinaryRepeatParams& given)
      : block{given.dstBlkStride, given.src0BlkStride, given.src1BlkStride},
        repeat{given.dstRepStride, given.src0RepStride, given.src1RepStride} {}

  uint16_t block[3];  // of the destination and the two sources
  uint16_t repeat[3];
};

// X(name, the machine's arithmetic, whether a ReLU follows, its types on the 910)
// clang-format off
#define TILEPOD_CALCULATIONS(X)                        \
  X(Abs,          Abs,         false, kFloats)         \
  X(Exp,          Exp,         false, kFloats)         \
  X(Ln,           Log,         false, kFloats)         \
  X(Reciprocal,   Reciprocal,  false, kFloats)         \
  X(Sqrt,         Sqrt,        false, kFloats)         \
  X(Rsqrt,        Rsqrt,       false, kFloats)         \
  X(Relu,         Relu,        false, kFloats | kInt)  \
  X(Not,          Not,         false, kShorts)         \
  X(Copy,         Copy,        false, kWords)          \
  X(Duplicate,    Duplicate,   false, kWords)          \
  X(Add,          Add,         false, kSigned)         \
  X(Sub,          Sub,         false, kSigned)         \
  X(Mul,          Mul,         false, kSigned)         \
  X(Div,          Div,         false, kFloats)         \
  X(Max,          Max,         false, kSigned)         \
  X(Min,          Min,         false, kSigned)         \
  X(And,          And,         false, kShorts)         \
  X(Or,           Or,          false, kShorts)         \
  X(AddRelu,      Add,         true,  kFloats | kShort) \
  X(SubRelu,      Sub,         true,  kFloats | kShort) \
  X(FusedMulAdd,  ScaleAndAdd, false, kFloats)         \
  X(MulAddRelu,   ScaleAndAdd, true,  kFloats)         \
  X(MulAddDst,    AddProduct,  false, kFloats)         \
  X(AddReluCast,  Add,         true,  kFloats | kShort) \
  X(SubReluCast,  Sub,         true,  kFloats | kShort) \
  X(MulCast,      Mul,         false, kHalf)           \
  X(Adds,         Add,         false, kSigned)         \
  X(Muls,         Mul,         false, kSigned)         \
  X(Maxs,         Max,         false, kSigned)         \
  X(Mins,         Min,         false, kSigned)         \
  X(LeakyRelu,    LeakyRelu,   false, kFloats)         \
  X(Axpy,         AddProduct,  false, kFloats)         \
  X(ShiftLeft,    ShiftLeft,   false, kIntegers)       \
  X(ShiftRight,   ShiftRight,  false, kIntegers)       \
  X(RoundingShiftRight, ShiftRightRounding, false, kIntegers)
// clang-format on

enum class Calculation : uint8_t {
#define TILEPOD_ROW(name, ...) name,
  TILEPOD_CALCULATIONS(TILEPOD_ROW)
#undef TILEPOD_ROW
};

enum class Group : uint8_t { Repeat, Block, Pair };

struct SortedLists {
  Tensor lists[4];
};

/// The blocks of a transposition, by their addresses.
struct Blocks {
  uint64_t addresses[AscendC::NCHW_CONV_ADDR_LIST_SIZE];
};

/// A result of the vector unit, behind the flag that the compiler inserts.
enum class Result : uint8_t { Sum, Extreme, MergeCounts };
uint64_t read_result(Result result);
/// The bits of the nearest value of another type.
uint64_t round_float(float value, ElementType to, AscendC::RoundMode rounding) __attribute__((const));

namespace on_vector {

/// The scalar stands in for `b` if that is kNoTensor.
void calculate(Calculation calculation, Tensor dst, Tensor a, Tensor b, uint64_t scalar, Extent extent,
               Pitches pitches);
void cast(Tensor dst, Tensor src, AscendC::RoundMode rounding, Extent extent, Pitches pitches);
void add_and_dequantise(Tensor dst, Tensor a, Tensor b, Extent extent, Pitches pitches);
void dequantise(Tensor dst, Tensor src, bool has_table, bool to_high_half, Extent extent, Pitches pitches);
void number_elements(Tensor dst, double first, Extent extent, Pitches pitches);

/// Into the compare register if `dst` is kNoTensor.
void compare(Tensor dst, Tensor a, Tensor b, uint64_t scalar, AscendC::CMPMODE mode, Extent extent, Pitches pitches);
/// With `sets_register` false, the compare register has been given what the mode needs.
void select(Tensor dst, Tensor bits, Tensor a, Tensor b, uint64_t scalar, AscendC::SELMODE mode, bool sets_register,
            Extent extent, Pitches pitches);
void move_compare_bits(Tensor tensor, bool to_register);
/// Returns how many it has kept.
uint64_t compress(Tensor dst, Tensor src, Tensor bits, int pattern, bool counts, uint32_t count,
                  AscendC::GatherMaskParams pitches);

void reduce(const char* name, AscendC::ReduceType type, Group group, AscendC::ReduceOrder order, Tensor dst, Tensor src,
            Extent extent, int32_t dst_repeat, int32_t src_block, int32_t src_repeat);
void reduce_all(AscendC::ReduceType type, Tensor dst, Tensor src, Tensor scratch, bool gives_index, Extent extent,
                int32_t src_repeat);

void broadcast(Tensor dst, Tensor src, int32_t repeats, AscendC::BrcbRepeatParams pitches);
void gather(Tensor dst, Tensor src, Tensor offsets, uint32_t base, bool takes_blocks, Extent extent, Pitches pitches);
void interpolate(Tensor dst, Tensor src, Tensor offsets, Tensor weights, Tensor scratch, Extent across, bool by_block,
                 uint16_t dst_block, uint16_t dst_pitch, int down);
void sort(Tensor dst, Tensor scores, Tensor indices, int32_t repeats);
void merge(Tensor dst, SortedLists lists, AscendC::MrgSort4Info merge);
void transpose(Tensor dst, Tensor src, Tensor scratch, AscendC::TransposeParamsExt shape);
void transpose_blocks(ElementType element, const Blocks& dst, const Blocks& src, AscendC::TransDataTo5HDParams pitches);

}  // namespace on_vector

}  // namespace tilepod::ascend_c
#pragma GCC visibility pop
