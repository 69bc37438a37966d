// One rank's end of a group of devices that reach each other's windows.
#pragma once

#include <span>
#include <vector>

#include "host/call.hpp"
#include "host/group/meeting.hpp"
#include "runtime/stream.hpp"

namespace tilepod::host {

struct SharedPlace {
  fabric::Buffer* buffer;
  std::byte* address;
};

/// How the first exchange waits for ranks that no launcher started. They may still be on their way, so that is no
/// deadlock.
struct Patience {
  double seconds = 0;       // 0 for a wait that only a deadlock ends
  std::string limit = {};   // as the user sets it
  std::string advice = {};  // if any, it is printed after a few seconds
};

class Group : public std::enable_shared_from_this<Group> {
 public:
  /// The words and error codes of the library that owns the group.
  struct Terms {
    std::string invitation;  // what has brought the ranks together
    int code_for_bad_argument;
    int code_for_timeout;
  };

  /// Takes a seat. This and the other members throw CallError.
  Group(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device, Terms terms);

  std::uint32_t rank() const { return rank_; }
  std::uint32_t ranks() const { return ranks_; }
  runtime::Device& device() const { return device_; }
  std::uint64_t id() const { return place_.id; }
  /// Whether a launcher has started all of them, or they have met through the network.
  bool has_no_strangers() const;

  /// Gives each rank what all have offered. It is a barrier of their hosts.
  std::vector<Offer> exchange(const Call& call, const Offer& own, const Patience& patience = {});
  /// Returns every rank's place as this process sees it. Every rank calls it; one that passes null makes it fail for
  /// all.
  std::vector<SharedPlace> share(const Call& call, void* place, const Patience& patience = {});
  /// Gives up what `share` has mapped, and frees this rank's own.
  void close_windows(const Call& call, std::span<fabric::Buffer* const> by_rank);
  /// 0 unless the ranks fill several hosts evenly and in order.
  int ranks_per_host() const;
  runtime::Stream::Task barrier_task(const char* name, const void* site);

 private:
  using Counter = std::atomic<std::uint64_t> Meeting::Seat::*;

  Offer offer_of(void* place) const;
  bool shares_memory_with(std::uint32_t peer) const;
  fabric::Buffer& map_peer(const Call& call, std::uint32_t peer, const Offer& offer, const fabric::Buffer& own) const;
  void await_exchange(const Call& call, std::uint64_t count, const Patience& patience) const;
  bool have_all_reached(Counter counter, std::uint64_t count) const;
  bool may_go_on(Counter counter, std::uint64_t count) const;
  std::string describe_latecomers(Counter counter, std::uint64_t count) const;
  std::uint64_t key_of(Counter counter, std::uint64_t count) const;

  MeetingPlace place_;
  Meeting* meeting_;
  std::uint32_t rank_;
  std::uint32_t ranks_;
  runtime::Device& device_;
  Terms terms_;
};

}  // namespace tilepod::host
