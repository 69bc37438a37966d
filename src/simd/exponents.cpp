#include "simd/exponents.hpp"

#include <cstring>

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/exponents.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

/// Adding one to a full exponent carries into the sign's place, for all elements of a word at once.
bool has_no_full_exponent(std::uint32_t exponents, std::uint32_t units, std::string_view bytes) {
  const hn::ScalableTag<std::uint32_t> d;
  const std::size_t step = hn::Lanes(d) * sizeof exponents;
  auto carries = hn::Zero(d);
  for (; bytes.size() >= step; bytes.remove_prefix(step)) {
    const auto words = hn::LoadU(d, reinterpret_cast<const std::uint32_t*>(bytes.data()));
    carries = hn::Or(carries, hn::Add(hn::And(words, hn::Set(d, exponents)), hn::Set(d, units)));
  }
  std::uint32_t rest = 0;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof rest) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    rest |= (word & exponents) + units;
  }
  const auto signs = hn::And(hn::Or(carries, hn::Set(d, rest)), hn::Set(d, exponents + units));
  return hn::AllTrue(d, hn::Eq(signs, hn::Zero(d)));
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

bool are_finite(ElementType type, std::string_view bytes) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(has_no_full_exponent);
  const std::uint32_t ones = type == ElementType::F32 ? 1 : 0x10001;
  const std::uint32_t exponent = type == ElementType::F32 ? 0x7f800000 : type == ElementType::F16 ? 0x7c00 : 0x7f80;
  return for_selected_target(kCopies)(exponent * ones, (exponent & -exponent) * ones, bytes);
}

}  // namespace tilepod::simd
#endif
