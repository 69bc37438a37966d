// How close a result must be. The harness and `tilepod compare` share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

namespace tilepod::testing {

/// An element passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

namespace internal {

/// NaN and infinity match only themselves.
template <typename Real>
bool is_within(Real actual, Real expected, Tolerance tolerance) {
  if (!std::isfinite(expected)) return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  return std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

/// The median size of the values that are finite and not zero, rounded down to four bits. Unlike a mean, it does not
/// grow with a few outliers, such as the fill of a mask.
class TypicalSize {
 public:
  void add(double value) {
    if (value == 0 || !std::isfinite(value)) return;
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    ++counts_[(bits >> kDroppedBits) % kClasses];
    ++count_;
  }

  /// 0 if there are no such values.
  double value() const {
    uint64_t size_class = 0;
    for (uint64_t seen = counts_[0]; 2 * seen < count_; seen += counts_[size_class]) ++size_class;
    const uint64_t bits = size_class << kDroppedBits;
    double size = 0;
    std::memcpy(&size, &bits, sizeof size);
    return size;
  }

 private:
  static constexpr int kDroppedBits = 49;
  static constexpr uint64_t kClasses = uint64_t{1} << (63 - kDroppedBits);

  std::vector<uint64_t> counts_ = std::vector<uint64_t>(kClasses);
  uint64_t count_ = 0;
};

enum class Precision : uint8_t { Half, Bfloat16, Float };

/// The absolute part is for sums that cancel: each add rounds at the size of the terms, which the typical result shows.
inline Tolerance default_tolerance(Precision precision, double typical_size) {
  struct Rule {
    double relative;
    double share_of_size;
    double most_absolute;
    double underflow;  // what rounds to zero
  };
  constexpr Rule kRules[] = {{0.01, 0.01, 1, 0x1p-25}, {0.01, 0.05, 1, 0x1p-134}, {1e-4, 1e-4, 1e-5, 0x1p-150}};
  const Rule& rule = kRules[static_cast<int>(precision)];
  return {std::clamp(rule.share_of_size * typical_size, rule.underflow, rule.most_absolute), rule.relative};
}

}  // namespace internal
}  // namespace tilepod::testing
