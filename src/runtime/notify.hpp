// A count that cores raise, and for which a stream of the same device waits.
#pragma once

#include <atomic>
#include <cstdint>

#include "events/mix.hpp"

namespace tilepod::runtime {

struct Notify {
  explicit Notify(std::uint64_t unique_in_job) : name(unique_in_job) {}

  /// The key of the events::Message that stands for the nth record.
  std::uint64_t key_of(std::uint64_t record) const { return events::key_of(name, record); }

  std::uint64_t name;
  std::atomic<std::uint64_t> records = 0;
  std::atomic<std::uint64_t> waits = 0;
};

}  // namespace tilepod::runtime
