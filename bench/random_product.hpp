// Random operands on the device, and a check of a sample of their product.
#pragma once

#include <cmath>
#include <random>
#include <tilepod/ops/device.hpp>

#include "timing.hpp"

template <typename In, typename Out>
class RandomProduct {
 public:
  RandomProduct(int64_t m, int64_t n, int64_t k)
      : a(random_values(m * k, 1)), b(random_values(k * n, 2)), c(m * n), m_(m), n_(n), k_(k) {}

  /// Prints the time of `launch`, and returns whether it gave the product.
  template <typename Launch>
  bool time(bool has_b_by_columns, int tries, const Launch& launch) const {
    print_seconds(has_b_by_columns ? "columns" : "rows", best_seconds(tries, [&] {
                    launch();
                    tilepod::ops::check(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
                  }));
    return is_right(has_b_by_columns);
  }

  tilepod::ops::DeviceArray<In> a;
  tilepod::ops::DeviceArray<In> b;
  tilepod::ops::DeviceArray<Out> c;

 private:
  static constexpr bool kIsExact = std::is_integral_v<In>;

  static std::vector<In> random_values(int64_t count, unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<In> values(count);
    for (In& value : values)
      value = static_cast<In>((static_cast<float>(random()) * 0x1p-30F - 1) * (kIsExact ? 127 : 1));
    return values;
  }

  bool is_right(bool has_b_by_columns) const {
    const std::vector<In> left = a.read(), right = b.read();
    const std::vector<Out> product = c.read();
    std::minstd_rand random;
    for (int sample = 0; sample < 1000; ++sample) {
      const auto row = static_cast<int64_t>(random() % m_), col = static_cast<int64_t>(random() % n_);
      double sum = 0;
      for (int64_t term = 0; term < k_; ++term)
        sum += value_of(left[row * k_ + term]) * value_of(right[has_b_by_columns ? col * k_ + term : term * n_ + col]);
      const double tolerance = kIsExact ? 0 : std::abs(sum) / 128 + 1e-3;
      if (!(std::abs(value_of(product[row * n_ + col]) - sum) <= tolerance)) return false;
    }
    return true;
  }

  template <typename T>
  static double value_of(T element) {
    return static_cast<std::conditional_t<kIsExact, double, float>>(element);
  }

  int64_t m_, n_, k_;
};
