// One rank's handle on a group that runs operators together: its stream, and its share of the windows.
#pragma once

#include <hccl/hccl.h>

#include "tilepod/ops/context.hpp"
#include "tilepod/ops/topology.hpp"

// They give each buffer bounds of its own. A chip has neither, so they are null there.
extern "C" {
__attribute__((weak, visibility("default"))) void tilepod_bound_buffer(const tilepod::ops::Peers* peers,
                                                                       uint64_t offset, uint64_t bytes);
__attribute__((weak, visibility("default"))) void tilepod_unbound_buffers(const tilepod::ops::Peers* peers,
                                                                          uint64_t bytes);
}

namespace tilepod::ops {

/// Opens the communicator's windows. All ranks call it.
inline Peers open_windows(HcclComm comm, aclrtStream stream) { return internal::open_context(comm, stream).peers; }

/// What is left of the windows after their first `offset` bytes, for a program that uses those itself.
inline Peers windows_after(Peers peers, uint64_t offset) {
  if (offset > peers.window_bytes || offset % 512 != 0) {
    internal::refuse("the offset ", offset, " is not a multiple of 512 within the window's ", peers.window_bytes,
                     " bytes");
  }
  peers.window_bytes -= offset;
  for (int peer = 0; peer < peers.ranks; ++peer) peers.windows[peer] += offset;
  return peers;
}

namespace internal {

constexpr int kCallFields = 24;
constexpr int64_t kInboxBytes = 128 << 10;

/// The places in this rank's window that the operators' kernels share.
struct Links {
  Peers peers;
  uint64_t barrier;
  uint64_t ring;        // a signal for each block
  uint64_t calls;       // every rank's arguments, once they are known to differ
  uint64_t complaints;  // a signal that counts those
  uint64_t inboxes;     // two
  uint64_t staging;     // two halves
  int64_t staging_half_bytes;
};

struct ZeroedWindows {
  Peers peers;
  Topology topology{};
};

}  // namespace internal

/// Every rank makes its team, allocates from it and calls operators on it in the same order.
class Team {
 public:
  Team(HcclComm comm, aclrtStream stream) : Team(comm, stream, internal::open_context(comm, stream)) {}

  Team(HcclComm comm, aclrtStream stream, const Peers& windows)
      : Team(internal::ZeroedWindows{windows, internal::topology_of(aclrtGetSocName())}, stream) {
    comm_ = comm;
    clear_on_all_ranks(reinterpret_cast<int32_t*>(links_.barrier), kOwnSignalWords);
  }

  /// For windows that are zero already. It calls neither ACL nor HCCL, and such a team serves only for collectives.
  Team(const internal::ZeroedWindows& windows, aclrtStream stream) : stream_(stream), topology_(windows.topology) {
    constexpr int64_t kMostStagingHalfBytes = 2 << 20;
    links_.peers = windows.peers;
    links_.barrier = address_of(take<int32_t>(kOwnSignalWords));
    links_.complaints = links_.barrier + internal::kRankBarrierWords * sizeof(int32_t);
    links_.ring = links_.complaints + kSignalWords * sizeof(int32_t);
    links_.calls = address_of(take<int64_t>(kMaxRanks * internal::kCallFields));
    links_.inboxes = address_of(take<char>(2 * internal::kInboxBytes));
    links_.staging_half_bytes = smaller(peers().window_bytes / 8 / kAlignment * kAlignment, kMostStagingHalfBytes);
    links_.staging = address_of(take<char>(2 * links_.staging_half_bytes));
    leave_gap();
  }

  ~Team() {
    if (has_buffers_ && tilepod_unbound_buffers != nullptr) tilepod_unbound_buffers(&peers(), used_);
  }

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  int rank() const { return links_.peers.rank; }
  int size() const { return links_.peers.ranks; }
  HcclComm comm() const { return comm_; }
  const Peers& peers() const { return links_.peers; }
  const internal::Links& links() const { return links_; }
  const internal::Topology& topology() const { return topology_; }
  aclrtStream stream() const { return stream_; }
  /// The new stream must be ordered after what the team has queued on the old one.
  void set_stream(aclrtStream stream) { stream_ = stream; }

  /// Uninitialised room at the same place in every rank's window. It lasts as long as the team.
  template <typename T>
  OPS_INLINE T* allocate(size_t count) {
    T* place = take<T>(count);
    leave_gap();
    has_buffers_ = true;
    if (tilepod_bound_buffer != nullptr)
      tilepod_bound_buffer(&peers(), address_of(place) - peers().windows[rank()], count * sizeof(T));
    return place;
  }

  /// The same, and zero on all ranks for whatever is queued on the stream from now on.
  OPS_INLINE int32_t* allocate_signals(size_t words) {
    auto* signals = allocate<int32_t>(words);
    clear_on_all_ranks(signals, words);
    return signals;
  }

  /// What `allocate` has left, for another team or for the program itself.
  Peers unused_windows() const { return windows_after(peers(), used_); }

  /// From the start of the window, or -1 if the bytes do not lie in it.
  int64_t offset_in_window(const void* place, uint64_t bytes) const {
    const uint64_t offset = address_of(place) - peers().windows[rank()];
    const bool is_inside = offset < peers().window_bytes && bytes <= peers().window_bytes - offset;
    return is_inside ? static_cast<int64_t>(offset) : -1;
  }

  OPS_INLINE void synchronize() const { check(aclrtSynchronizeStream(stream_), "aclrtSynchronizeStream"); }

  /// Returns once every rank has come here and its stream has drained.
  OPS_INLINE void barrier() const {
    check(HcclBarrier(comm_, stream_), "HcclBarrier");
    synchronize();
  }

 private:
  static constexpr int64_t kAlignment = 512;
  static constexpr int kOwnSignalWords = internal::kRankBarrierWords + (1 + internal::kMaxBlocks) * kSignalWords;

  Team(HcclComm comm, aclrtStream stream, const internal::Context& context) : Team(comm, stream, context.peers) {
    topology_.learn(context.hosts);
  }

  template <typename T>
  T* take(size_t count) {
    const uint64_t left = peers().window_bytes - used_;
    if (count > left / sizeof(T)) {
      internal::refuse("the window is too small: ", count, " elements of ", sizeof(T), " bytes are asked for, and ",
                       left, " of its ", peers().window_bytes, " bytes are left; raise HCCL_BUFFSIZE, which counts MB");
    }
    T* place = reinterpret_cast<T*>(peers().windows[rank()] + used_);
    used_ = smaller(round_up(used_ + count * sizeof(T), kAlignment), peers().window_bytes);
    return place;
  }

  /// So that a loop that runs off one buffer does not land in the next.
  void leave_gap() { used_ = smaller(used_ + kAlignment, peers().window_bytes); }

  OPS_INLINE void clear_on_all_ranks(int32_t* signals, size_t words) const {
    const size_t bytes = words * sizeof(int32_t);
    check(aclrtMemsetAsync(signals, bytes, 0, bytes, stream_), "aclrtMemsetAsync");
    check(HcclBarrier(comm_, stream_), "HcclBarrier");
  }

  static uint64_t address_of(const void* place) { return reinterpret_cast<uint64_t>(place); }

  HcclComm comm_ = nullptr;
  aclrtStream stream_;
  internal::Topology topology_;
  internal::Links links_{};
  uint64_t used_ = 0;
  bool has_buffers_ = false;
};

}  // namespace tilepod::ops
