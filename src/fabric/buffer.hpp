// One allocation of global memory, as this process sees it.
#pragma once

#include <memory>

#include "fabric/job.hpp"
#include "tilepod/isa/registers.hpp"

namespace tilepod::fabric {

/// The spare bytes behind an allocation of more than kLargestSmallBuffer, which on the chip may get huge pages.
inline constexpr std::size_t kBytesBehindLargeBuffers = 512;
inline constexpr std::size_t kLargestSmallBuffer = 1 << 20;

/// Internal buffers are device memory that the runtime owns, such as workspaces.
enum class BufferKind : std::uint8_t { Device, PinnedHost, Window, Internal };

/// What all processes that map a buffer share besides its bytes. It starts as zeros.
struct BufferControl {
  static constexpr std::size_t kBytesPerLock = 4096;

  std::uint32_t id;  // unique in the job
  // The span that waiters have ever watched, so that bulk writes elsewhere wake nobody.
  std::atomic<std::uint64_t> watched_end;
  std::atomic<std::uint64_t> watched_from_end;
  std::array<std::atomic<std::uint64_t>, kMaxMembers / 64> watchers;
  std::atomic<bool> changes_between_turns;  // in modelled time: cores store words here that may be flags
  std::array<SpinLock, 61> add_locks;       // a prime, so that rows of any pitch spread over all
};

/// Before the data in a shared buffer's file: a whole number of pages everywhere.
inline constexpr std::size_t kControlBytes = 64 << 10;
static_assert(sizeof(BufferControl) <= kControlBytes);

/// Whom to ask for a buffer that this process cannot map.
struct RemoteOwner {
  int process;
  std::uint32_t window;
};

struct Buffer {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  std::size_t mapped_bytes = 0;
  BufferKind kind = BufferKind::Device;
  bool has_huge_pages = false;  // on the chip
  bool is_heap = false;         // a window of SHMEM's, whose bytes are the program's only within its parts
  int rank = 0;
  const void* site = nullptr;  // the call that made it
  int holders = 1;             // the devices of this process that must release it
  std::atomic<bool> is_freed = false;
  std::shared_ptr<BufferControl> control;
  std::unique_ptr<SharedFile> file;           // set if this process offers the buffer to others
  std::shared_ptr<const RemoteOwner> remote;  // if set, touching its addresses faults

  std::int64_t offset_of(const volatile void* address) const {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) -
                                     reinterpret_cast<std::uintptr_t>(data));
  }
  bool holds(const volatile void* address, std::size_t count) const {
    const auto offset = static_cast<std::uint64_t>(offset_of(address));
    return offset <= bytes && count <= bytes - offset && !is_freed.load(std::memory_order_relaxed);
  }

  /// Asks that writes to these bytes wake the member in `slot`.
  void watch(const void* address, std::size_t count, int slot) const;
  void wake_watchers(const void* address, std::size_t count, const Job& job) const;
};

inline bool is_remote(const Buffer* buffer) { return buffer != nullptr && buffer->remote; }

/// How events name a place. A null buffer stands for memory that tilepod did not allocate.
inline std::uint32_t id_of(const Buffer* buffer) { return buffer != nullptr ? buffer->control->id : 0; }
inline std::int64_t offset_in(const Buffer* buffer, const volatile void* address) {
  return buffer != nullptr ? buffer->offset_of(address) : reinterpret_cast<std::intptr_t>(address);
}

/// Combines `count` elements into `dst`, each atomically with respect to every other call on the buffer in any process.
/// `old`, if given, receives what was there. A null buffer stands for this process's own memory.
void combine_atomically(const Buffer* buffer, isa::Combination how, ElementType type, void* dst, const void* src,
                        std::size_t count, void* old = nullptr);

}  // namespace tilepod::fabric
