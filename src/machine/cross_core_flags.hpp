// The counters through which the cores of one launch release each other.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace tilepod::machine {

class CrossCoreFlags {
 public:
  /// A core of the launch: three to a block, the cube core first.
  using Place = std::int64_t;
  static constexpr Place kPlacesInBlock = 3;
  static constexpr int kMaxCount = 15;

  /// Once every sender has signalled again, each receiver's flag goes up by one.
  struct FlagGroup {
    std::int64_t name;
    std::int64_t senders;
    std::function<std::vector<Place>()> receivers;
    bool is_within_block = false;
  };

  struct Count {
    std::uint64_t round;  // names the release that made it
    const void* site;     // of its last signal; null if an earlier kernel left it
    bool is_behind_left = false;
  };

  struct Arrival {
    std::uint64_t round;
    bool has_released = false;  // whether it was the last signal of its round
    bool overflows = false;
  };

  struct Raised {
    Place receiver;
    int id;
    int count;
    const void* site;
  };

  Arrival signal(Place sender, const FlagGroup& group, int id, const void* site);
  /// Whether the flag then overflows.
  bool inherit(Place receiver, int id, int count);
  /// Both pass over the counts of earlier kernels, unless `takes_left`.
  bool is_raised(Place receiver, int id, bool takes_left);
  Count take(Place receiver, int id, bool takes_left);
  /// The signals that the group's oldest open round has had.
  std::int64_t arrivals(std::int64_t group, int id);
  /// For a group whose receivers are its senders: the first of those that have signalled least often.
  Place furthest_behind(const FlagGroup& group, int id);
  /// The flags with ids from `first` to `last` that have counts which nobody has taken.
  std::vector<Raised> raised(int first, int last);

 private:
  std::mutex mutex_;
  std::map<std::tuple<Place, std::int64_t, int>, std::uint64_t> sent_;
  std::map<std::tuple<std::int64_t, int, std::uint64_t>, std::int64_t> open_rounds_;
  std::map<std::pair<int, Place>, std::deque<Count>> counts_;
};

}  // namespace tilepod::machine
