// The counters through which the cores of one launch release each other.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include <vector>

#include "tilepod/entry/operands.hpp"

namespace tilepod::device {

class Core;

class CrossCoreFlags {
 public:
  /// A core of the launch: three to a block, the cube core first.
  using Place = std::int64_t;
  static constexpr Place kPlacesInBlock = 3;

  /// Once every sender has signalled again, each receiver's flag goes up by one.
  struct Circle {
    std::int64_t name;
    std::int64_t senders;
    std::function<std::vector<Place>()> receivers;
  };
  struct Arrival {
    std::uint64_t round;  // names the release that this signal is a part of
    bool has_released;    // whether it was the last part
  };

  Arrival signal(Place sender, const Circle& circle, int id);
  bool is_raised(Place receiver, int id);
  /// Lowers the flag, and returns the round that raised it.
  std::uint64_t take(Place receiver, int id);
  /// The signals that the circle's oldest open round has had.
  std::int64_t arrivals(std::int64_t circle, int id);

 private:
  std::mutex mutex_;
  std::map<std::tuple<Place, std::int64_t, int>, std::uint64_t> sent_;
  std::map<std::tuple<std::int64_t, int, std::uint64_t>, std::int64_t> open_rounds_;
  std::map<std::pair<Place, int>, std::deque<std::uint64_t>> raised_;
};

/// Stands for the chip's register: only its address matters.
inline std::uint64_t flag_register = 0;

/// What ffts_cross_core_sync does.
void send_flag_message(Core& core, entry::Pipe pipe, std::uint64_t message);

}  // namespace tilepod::device
