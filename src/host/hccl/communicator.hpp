// One rank's end of a group of devices that reach each other's windows.
#pragma once

#include <vector>

#include "host/acl/streams.hpp"
#include "host/handles.hpp"
#include "host/hccl/meeting.hpp"
#include "runtime/stream.hpp"
#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::host {

struct SharedPlace {
  fabric::Buffer* buffer;
  std::byte* address;
};

class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  /// Takes a seat. This and the other members throw CallError.
  Communicator(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device);

  std::uint32_t rank() const { return rank_; }
  std::uint32_t ranks() const { return ranks_; }
  runtime::Device& device() const { return device_; }
  std::string name() const;

  /// Makes this rank's windows and maps all others. Every rank calls it.
  void open_windows(const Call& call);
  /// The same for all ranks at once, where one thread owns them.
  static void open_all_windows(const Call& call, const std::vector<std::shared_ptr<Communicator>>& ranks);
  /// Returns every rank's place as this process sees it. Every rank calls it; one that passes null makes it fail for
  /// all.
  std::vector<SharedPlace> share(const Call& call, void* place);
  /// The record in device memory from which kernels learn the windows.
  void* context(const Call& call);
  /// Windows that the program does not see, for HCCL's collectives.
  ops::Peers collective_windows() const;
  /// As in ops::internal::HostLayout.
  int ranks_per_host() const;
  StreamPoint& last_collective() { return last_collective_; }
  runtime::Stream::Task barrier_task(const void* site);
  void close(const Call& call);

 private:
  using Counter = std::atomic<std::uint64_t> Meeting::Seat::*;

  enum WindowKind : std::uint8_t { kIn, kOut, kForCollectives, kWindowKinds };

  fabric::Buffer& make_window(const Call& call, std::size_t kind);
  Offer offer_of(void* place) const;
  bool shares_memory_with(std::uint32_t peer) const;
  fabric::Buffer& map_peer(const Call& call, std::uint32_t peer, const Offer& offer, fabric::BufferKind kind) const;
  std::vector<Offer> exchange(const Call& call, const Offer& own);
  bool have_all_reached(Counter counter, std::uint64_t count) const;
  bool may_go_on(Counter counter, std::uint64_t count) const;
  std::string describe_latecomers(Counter counter, std::uint64_t count) const;
  std::uint64_t key_of(Counter counter, std::uint64_t count) const;

  MeetingPlace place_;
  Meeting* meeting_;
  std::uint32_t rank_;
  std::uint32_t ranks_;
  runtime::Device& device_;
  std::array<std::vector<fabric::Buffer*>, kWindowKinds> windows_;  // by rank
  StreamPoint last_collective_;
  fabric::Buffer* context_ = nullptr;
};

Handles<Communicator>& communicators();

}  // namespace tilepod::host
