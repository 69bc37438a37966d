// A group is sorted by counting, for all its records at once, how many others come before each.
#include "simd/sort.hpp"

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sort.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

void rank_keys(std::int32_t* ranks, const std::int32_t* keys) {
  for (std::int32_t first = 0; first < kRecordsInSort; first += kLanes) {
    const Ints own = load(kInts, keys + first);
    const Ints places = hn::Iota(kInts, first);
    Ints rank = hn::Zero(kInts);
    for (std::int32_t other = 0; other < kRecordsInSort; ++other) {
      // An earlier record wins a tie. A true mask is -1.
      const Ints to_beat = own + hn::VecFromMask(kInts, hn::Set(kInts, other) < places);
      rank = rank - hn::VecFromMask(kInts, hn::Set(kInts, keys[other]) > to_beat);
    }
    store(rank, ranks + first);
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {
namespace {

/// An integer that orders as the score does.
std::int32_t key_of(bool is_half, std::uint32_t score) {
  const std::uint32_t sign = is_half ? 0x8000 : 0x80000000;
  const auto magnitude = static_cast<std::int32_t>(score & (sign - 1));
  if (magnitude > (is_half ? 0x7c00 : 0x7f800000)) return INT32_MAX;
  return (score & sign) != 0 ? -magnitude : magnitude;
}

}  // namespace

void sort_groups(ElementType element, Record* dst, const void* scores, const void* indices, std::int64_t count) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(rank_keys);
  const bool is_half = element == ElementType::F16;
  for (std::int64_t first = 0; first < count; first += kRecordsInSort) {
    std::array<Record, kRecordsInSort> records{};
    std::array<std::int32_t, kRecordsInSort> keys{};
    std::array<std::int32_t, kRecordsInSort> ranks{};
    for (std::int64_t at = 0; at < kRecordsInSort; ++at) {
      if (first + at >= count) {
        records[at].score = is_half ? 0xfc00 : 0xff800000;
      } else {
        records[at] = {is_half ? static_cast<const std::uint16_t*>(scores)[first + at]
                               : static_cast<const std::uint32_t*>(scores)[first + at],
                       static_cast<const std::uint32_t*>(indices)[first + at]};
      }
      keys[at] = key_of(is_half, records[at].score);
    }
    for_selected_target(kCopies)(ranks.data(), keys.data());
    for (std::int64_t at = 0; at < kRecordsInSort; ++at) dst[first + ranks[at]] = records[at];
  }
}

std::array<std::int64_t, 4> merge(ElementType element, Record* dst, const std::array<std::span<const Record>, 4>& lists,
                                  bool stops_at_first_end) {
  constexpr std::int32_t kEnded = INT32_MIN;
  std::array<std::int64_t, 4> taken{};
  const auto head_of = [&](int list) {
    return taken[list] < std::ssize(lists[list]) ? key_of(element == ElementType::F16, lists[list][taken[list]].score)
                                                 : kEnded;
  };
  std::array heads = {head_of(0), head_of(1), head_of(2), head_of(3)};
  while (true) {
    const int left = heads[1] > heads[0] ? 1 : 0;
    const int right = heads[3] > heads[2] ? 3 : 2;
    const int best = heads[right] > heads[left] ? right : left;
    if (heads[best] == kEnded) return taken;
    *dst++ = lists[best][taken[best]++];
    heads[best] = head_of(best);
    if (stops_at_first_end && heads[best] == kEnded) return taken;
  }
}

}  // namespace tilepod::simd
#endif
