// One NPU: its cores, streams and memory.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "chip/chip.hpp"
#include "events/event.hpp"
#include "fabric/buffer.hpp"
#include "runtime/connections.hpp"
#include "runtime/leftovers.hpp"

namespace tilepod::runtime {

class Pod;
class Stream;

/// The physical cores of one block. A count of 0 means none of that kind.
struct CoreClaim {
  std::vector<int> cube;
  std::vector<int> vector;
};

class Device {
 public:
  Device(Pod& pod, int id);

  Pod& pod() const { return pod_; }
  int id() const { return id_; }
  const chip::Chip& chip() const { return chip_; }
  /// The process's rank, or where one process or none was started by a launcher, what tells the devices apart.
  int rank() const { return rank_; }
  void suggest_rank(int rank);

  events::ActorId actor(events::ActorKind kind, std::uint32_t index) const;
  /// Hosts and streams are numbered from 1 as they come.
  events::ActorId next_actor(events::ActorKind kind);

  bool has_free_cores(int cube, int vector) const { return free_cube_count_ >= cube && free_vector_count_ >= vector; }
  std::optional<CoreClaim> claim_cores(int cube, int vector);
  void release_cores(const CoreClaim& claim);

  std::shared_ptr<Stream> default_stream();
  std::shared_ptr<Stream> create_stream();
  std::vector<std::shared_ptr<Stream>> streams();
  void forget_stream(const Stream& stream);

  /// Throws std::system_error, also when the chip's memory would be exceeded.
  fabric::Buffer& allocate(std::size_t bytes, fabric::BufferKind kind, const void* site);
  bool owns(fabric::Buffer& buffer);
  /// The memory stays until the tasks that are queued now have finished: a CPU is slower than the program expects.
  void release(fabric::Buffer& buffer);
  /// Unmaps the released buffers whose tasks have finished.
  void collect();
  void reset();
  std::size_t bytes_in_use() const { return bytes_in_use_; }

  CurrentConnections& connections() { return connections_; }

  Leftovers<LeftRegisters>& left_registers() { return left_registers_; }
  Leftovers<LeftFlags>& left_flags() { return left_flags_; }

  /// Calls of aclrtSetDevice that no reset has matched.
  std::atomic<int> users = 0;

 private:
  struct Released {
    fabric::Buffer* buffer;
    std::vector<std::pair<std::shared_ptr<Stream>, std::uint64_t>> tasks;
  };

  Pod& pod_;
  int id_;
  const chip::Chip& chip_;
  std::atomic<int> rank_;
  std::atomic<std::uint32_t> hosts_ = 0;
  std::atomic<std::uint32_t> streams_made_ = 0;

  std::mutex cores_mutex_;
  // In descending order, so that the lowest is taken first.
  std::vector<int> free_cubes_;
  std::vector<int> free_vectors_;
  std::atomic<int> free_cube_count_;
  std::atomic<int> free_vector_count_;

  CurrentConnections connections_;
  Leftovers<LeftRegisters> left_registers_;
  Leftovers<LeftFlags> left_flags_;

  std::recursive_mutex mutex_;
  std::shared_ptr<Stream> default_stream_;
  std::vector<std::shared_ptr<Stream>> streams_;
  std::set<fabric::Buffer*> buffers_;
  std::list<Released> released_;
  std::atomic<std::size_t> bytes_in_use_ = 0;
};

}  // namespace tilepod::runtime
