// Inputs whose results are easy to foresee.
#pragma once

#include <random>
#include <vector>

template <typename T = float>
std::vector<T> counting(int count) {
  std::vector<T> values(count);
  for (int index = 0; index < count; ++index) values[index] = static_cast<T>(index);
  return values;
}

/// Whole numbers, whose sums and products are exact.
template <typename T = float>
std::vector<T> small_numbers(int count, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(random() % 15) - 7);
  return values;
}
