// Runs numbered jobs on this machine's CPUs.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace tilepod::tune {

template <typename Job>
void in_parallel(std::size_t count, const Job& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t number = next++; number < count; number = next++) job(number);
  };
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), count);
  std::vector<std::future<void>> helpers(std::max<std::size_t>(threads, 1) - 1);
  for (std::future<void>& helper : helpers) helper = std::async(std::launch::async, work);
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace tilepod::tune
