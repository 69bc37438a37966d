// What the cores of a pod share: each device's L2 and HBM, and the links between devices. Times are in nanoseconds.
#pragma once

#include <memory>
#include <utility>

#include "timing/l2_cache.hpp"
#include "timing/network.hpp"
#include "timing/requests.hpp"

namespace tilepod::timing {

class MemorySystem {
 public:
  struct Device;

  struct Transfer {
    double duration = 0;    // for which the pipe is held
    double latency = 0;     // from then until the data has landed
    double fetch_time = 0;  // that the lines from HBM add at the core's own port
    double hbm_time = 0;
    double link_time = 0;  // on the slowest of its route
    const Route* route = nullptr;
    L2Cache::Traffic traffic{};
  };
  struct WordAccess {
    double duration;        // for the core
    double until_visible;   // of a write
    double falsely_shared;  // the wait behind writes to other words of the line
    const Route* route;
  };
  /// The load by which a core learns whether others read the same lines at the same time.
  struct Sharing {
    std::uint32_t buffer = 0;
    std::uint64_t offset = 0;
    double start = 0;
    double time_for_each = 0;
  };

  MemorySystem(const chip::Chip& chip, const Catalogue& catalogue);
  ~MemorySystem();
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  Device& device(int id);
  /// What a transfer finds in L2, which it changes.
  L2Cache::Traffic pass_through_l2(Device& from, const Op& op);
  /// Leaves out the time that the core's own port takes.
  Transfer transfer(Device& from, const Op& op, const Requests& requests, L2Cache::Traffic traffic, double now);
  WordAccess access_word(Device& from, const Op& op, double now, bool follows_read);

  void note_load(Sharing& load, const Op& op, double requests, double start, double duration);
  /// When the noted load ends, with all the readers that it has had by now.
  double end_of(const Sharing& load) const;

  /// For bytes that a host has written, which are then not in L2.
  void forget(std::uint32_t buffer, std::uint64_t offset, std::uint64_t bytes);
  /// For a buffer that is freed.
  void drop(std::uint32_t index) { buffer(index) = {}; }

 private:
  struct Readers {
    std::uint64_t offset = 0;
    double until = -1;
    int count = 0;
  };
  struct Line {
    Server server;
    std::uint64_t last_word = 0;
  };
  struct Buffer {
    Device* home = nullptr;
    L2Cache::Stamps stamps;
    std::vector<Readers> readers;
    std::unordered_map<std::uint64_t, Line> lines;
  };

  Buffer& buffer(std::uint32_t index);
  Device& home_of(const Op& op, Device& from);

  const chip::Speeds& speeds_;
  int cube_cores_;
  int vector_cores_;
  const Catalogue& catalogue_;
  Network network_;
  std::map<int, std::unique_ptr<Device>> devices_;
  std::vector<Buffer> buffers_;
};

}  // namespace tilepod::timing
