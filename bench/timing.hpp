// Every benchmark program prints lines of "name seconds", with the best of a few tries.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>

constexpr int kGemmTries = 4;

template <typename Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The first run only warms up.
template <typename Work>
double best_seconds(int tries, Work work) {
  work();
  double best = seconds_of(work);
  for (int attempt = 1; attempt < tries; ++attempt) best = std::min(best, seconds_of(work));
  return best;
}

inline void print_seconds(const char* name, double seconds) { std::printf("%s %.9g\n", name, seconds); }
