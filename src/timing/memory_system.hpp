// What the cores of a pod share: each device's L2 and HBM, and the links between devices. Times are in nanoseconds.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "chip/chip.hpp"
#include "timing/l2_cache.hpp"

namespace tilepod::timing {

/// Serves requests one after the other.
class Server {
 public:
  /// Returns how long the request takes, with its wait.
  double serve(double now, double service) {
    busy_until_ = std::max(busy_until_, now) + service;
    return busy_until_ - now;
  }

 private:
  double busy_until_ = 0;
};

/// The bytes that a transfer moves in vain, because its rows do not start and end where the memory's lines do.
double wasted_bytes(const chip::Speeds& speeds, const Op& op);

class MemorySystem {
 public:
  struct Device;

  struct Transfer {
    double duration = 0;    // for which the pipe is held
    double latency = 0;     // from then until the data has landed
    double fetch_time = 0;  // that the lines from HBM add at the core's own port
    double hbm_time = 0;
    double link_time = 0;
  };
  struct WordAccess {
    double duration;        // for the core
    double until_visible;   // of a write
    double falsely_shared;  // the wait behind writes to other words of the line
  };
  /// The load by which a core learns whether others read the same lines at the same time.
  struct Sharing {
    std::uint32_t buffer = 0;
    std::uint64_t offset = 0;
    double start = 0;
    double lines = 0;
  };

  MemorySystem(const chip::Chip& chip, const Catalogue& catalogue);
  ~MemorySystem();
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  Device& device(int id);
  /// Leaves out the time that the core's own port takes.
  Transfer transfer(Device& from, const Op& op, double now);
  WordAccess access_word(Device& from, const Op& op, double now, bool follows_read);

  void note_load(Sharing& load, const Op& op, double start, double duration);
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
  std::map<int, std::unique_ptr<Device>> devices_;
  std::vector<Buffer> buffers_;
};

}  // namespace tilepod::timing
