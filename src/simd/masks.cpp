// Both operations work on groups of 64 elements, whose bits make one word of the mask.
#include "simd/masks.hpp"

#include <bit>
#include <utility>

#include "simd/elementwise_scalar.hpp"
#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/masks.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

using Word = std::uint64_t;
constexpr std::size_t kGroup = 64;

/// Successive groups of an input. A repeated element is one group, with a step of 0.
struct Groups {
  const std::byte* data;
  std::size_t step;
};

/// Hands out the rows of an input, and copies what cannot be read in place.
class RowReader {
 public:
  RowReader(const Input& input, std::size_t element_bytes) : input_(input), element_bytes_(element_bytes) {}

  Groups whole_groups(std::size_t row) {
    if (!input_.one_per_row) return {start_of(row), kGroup * element_bytes_};
    if (row == 0 || input_.pitch != 0) {
      const hn::ScalableTag<Word> tag;
      const auto repeated = hn::Set(tag, repeated_bits(start_of(row), element_bytes_));
      for (std::size_t at = 0; at < kGroup * element_bytes_; at += sizeof repeated) store(repeated, buffer_ + at);
    }
    return {buffer_, 0};
  }

  Groups last_group(std::size_t row, std::size_t first, std::size_t count) {
    if (!input_.one_per_row) std::memcpy(buffer_, start_of(row) + first * element_bytes_, count * element_bytes_);
    return {buffer_, 0};
  }

 private:
  const std::byte* start_of(std::size_t row) const {
    return static_cast<const std::byte*>(input_.data) + row * input_.pitch;
  }

  HWY_ALIGN std::byte buffer_[kGroup * sizeof(Word)] = {};
  Input input_;
  std::size_t element_bytes_;
};

/// Every comparison is (less and `if_less`, or equal and `if_equal`) xor `inverted`, once its inputs are in order.
struct Predicate {
  Word if_less;
  Word if_equal;
  Word inverted;
};

template <class T>
HWY_INLINE auto load_comparable(const std::byte* from) {
  if constexpr (kIsShortFloat<T>) {
    return load_floats<T>(from);
  } else {
    return load(hn::ScalableTag<T>(), from);
  }
}

template <class Tag>
HWY_INLINE Word bits_of(Tag tag, hn::Mask<Tag> mask) {
  Word bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

template <class T>
void compare_groups(Predicate predicate, std::size_t groups, std::byte* mask, Groups a, Groups b) {
  const hn::DFromV<decltype(load_comparable<T>(nullptr))> tag;
  for (; groups > 0; --groups, mask += sizeof(Word), a.data += a.step, b.data += b.step) {
    Word less = 0;
    Word equal = 0;
    for (std::size_t lane = 0; lane < kGroup; lane += hn::MaxLanes(tag)) {
      const auto x = load_comparable<T>(a.data + lane * sizeof(T));
      const auto y = load_comparable<T>(b.data + lane * sizeof(T));
      less |= bits_of(tag, x < y) << lane;
      equal |= bits_of(tag, x == y) << lane;
    }
    const Word word = ((less & predicate.if_less) | (equal & predicate.if_equal)) ^ predicate.inverted;
    std::memcpy(mask, &word, sizeof word);
  }
}

template <class T>
void select_groups(std::size_t groups, std::byte* dst, const std::byte* mask, Groups a, Groups b) {
  const hn::ScalableTag<T> tag;
  for (; groups > 0; --groups, dst += kGroup * sizeof(T), mask += sizeof(Word), a.data += a.step, b.data += b.step) {
    Word word = 0;
    std::memcpy(&word, mask, sizeof word);
    for (std::size_t lane = 0; lane < kGroup; lane += hn::MaxLanes(tag)) {
      const Word bits = word >> lane;
      const std::size_t at = lane * sizeof(T);
      const auto chosen = hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
      store(hn::IfThenElse(chosen, load(tag, a.data + at), load(tag, b.data + at)), dst + at);
    }
  }
}

}  // namespace

void compare(Comparison comparison, ElementType type, Extent extent, Output mask, Input a, Input b) {
  // In the orders of ElementType and of Comparison.
  static constexpr decltype(&compare_groups<float>) kKernels[] = {
      compare_groups<std::int8_t>,   compare_groups<std::uint8_t>,  compare_groups<std::int16_t>,
      compare_groups<std::uint16_t>, compare_groups<std::int32_t>,  compare_groups<std::uint32_t>,
      compare_groups<std::int64_t>,  compare_groups<std::uint64_t>, compare_groups<Half>,
      compare_groups<Bfloat>,        compare_groups<float>};
  constexpr Word kAll = ~Word{0};
  static constexpr Predicate kPredicates[] = {{0, kAll, 0},    {0, kAll, kAll}, {kAll, 0, 0},
                                              {kAll, kAll, 0}, {kAll, 0, 0},    {kAll, kAll, 0}};
  if (comparison >= Comparison::Greater) std::swap(a, b);
  const auto kernel = kKernels[static_cast<int>(type)];
  const Predicate predicate = kPredicates[static_cast<int>(comparison)];
  RowReader left(a, size_of(type));
  RowReader right(b, size_of(type));
  const std::size_t rest = extent.cols % kGroup;
  const std::size_t whole = extent.cols - rest;
  for (std::size_t row = 0; row < extent.rows; ++row) {
    std::byte* out = static_cast<std::byte*>(mask.data) + row * mask.pitch;
    kernel(predicate, whole / kGroup, out, left.whole_groups(row), right.whole_groups(row));
    if (rest == 0) continue;
    Word word = 0;
    kernel(predicate, 1, reinterpret_cast<std::byte*>(&word), left.last_group(row, whole, rest),
           right.last_group(row, whole, rest));
    word &= (Word{1} << rest) - 1;
    std::memcpy(out + whole / 8, &word, (rest + 7) / 8);
  }
}

void select(ElementType type, Extent extent, Output dst, Input mask, Input a, Input b) {
  static constexpr std::array kKernels = {select_groups<std::uint8_t>, select_groups<std::uint16_t>,
                                          select_groups<std::uint32_t>, select_groups<std::uint64_t>};
  const std::size_t size = size_of(type);
  const auto kernel = kKernels[std::countr_zero(size)];
  RowReader left(a, size);
  RowReader right(b, size);
  const std::size_t rest = extent.cols % kGroup;
  const std::size_t whole = extent.cols - rest;
  for (std::size_t row = 0; row < extent.rows; ++row) {
    std::byte* out = static_cast<std::byte*>(dst.data) + row * dst.pitch;
    const std::byte* bits = static_cast<const std::byte*>(mask.data) + row * mask.pitch;
    kernel(whole / kGroup, out, bits, left.whole_groups(row), right.whole_groups(row));
    if (rest == 0) continue;
    std::byte word[sizeof(Word)] = {};
    std::memcpy(word, bits + whole / 8, (rest + 7) / 8);
    HWY_ALIGN std::byte chosen[kGroup * sizeof(Word)];
    kernel(1, chosen, word, left.last_group(row, whole, rest), right.last_group(row, whole, rest));
    std::memcpy(out + whole * size, chosen, rest * size);
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void compare(Comparison comparison, ElementType type, Extent extent, Output mask, Input a, Input b) {
  if (extent.cols == 0) return;
  static constexpr auto kCopies = TILEPOD_PER_TARGET(compare);
  for_selected_target(kCopies)(comparison, type, extent, mask, a, b);
}

void select(ElementType type, Extent extent, Output dst, Input mask, Input a, Input b) {
  if (extent.cols == 0) return;
  static constexpr auto kCopies = TILEPOD_PER_TARGET(select);
  for_selected_target(kCopies)(type, extent, dst, mask, a, b);
}

}  // namespace tilepod::simd
#endif
