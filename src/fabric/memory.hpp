// The range of addresses that holds all global memory of this process: its own allocations and its peers' windows.
#pragma once

#include <map>
#include <memory_resource>
#include <mutex>

#include "fabric/buffer.hpp"

namespace tilepod::fabric {

/// Buffers lie far apart with unmapped gaps, and addresses are reused as late as possible. So a stray pointer faults,
/// and its address tells which buffer it came from. Failures throw std::system_error.
class Memory {
 public:
  Memory();

  struct Request {
    std::size_t bytes;
    BufferKind kind;
    int rank;
    const void* site;
  };
  /// Zero-filled; `slot` is this process's place in its job.
  Buffer& allocate(const Request& request, int slot);
  /// Moves a buffer into shared memory, keeping its address and contents.
  SharedName share(Buffer& buffer);
  Buffer& map_peer(const Request& request, const SharedName& name);
  Buffer& reserve_remote(const Request& request, std::shared_ptr<const RemoteOwner> owner);
  void release(Buffer& buffer);

  bool contains(const volatile void* address) const { return offset_of(address) < bytes_; }
  /// The buffer, freed or not, that holds `address` or lies next to it.
  Buffer* find(const volatile void* address) const {
    return contains(address) ? by_granule_[offset_of(address) / kGranule].load(std::memory_order_acquire) : nullptr;
  }

 private:
  static constexpr std::size_t kGranule = std::size_t{2} << 20;  // a huge page

  struct Placement {
    std::size_t granules;
    Buffer buffer;
  };

  std::size_t offset_of(const volatile void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base_);
  }
  Buffer& place(const Request& request);
  std::size_t find_gap(std::size_t granules);

  std::byte* base_ = nullptr;
  std::size_t bytes_ = 0;
  std::atomic<Buffer*>* by_granule_ = nullptr;

  std::mutex mutex_;
  // Those of freed buffers stay, and on the heap they would break up the room that freed memory leaves.
  std::pmr::unsynchronized_pool_resource placement_pool_;
  std::pmr::map<std::size_t, Placement> placements_{&placement_pool_};  // by first granule
  std::size_t next_granule_ = 0;
  std::atomic<std::uint32_t> allocations_ = 0;
};

}  // namespace tilepod::fabric
