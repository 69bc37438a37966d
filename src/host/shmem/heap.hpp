// A symmetric heap: one window on each rank, in which each rank places its allocations by the same rule.
#pragma once

#include <map>

#include "host/group/group.hpp"

namespace tilepod::host {

/// The calls that all ranks of an instance must make in the same order.
enum class Collective : std::uint8_t { Allocate, AllocateOnHost, Free, Finalize };

/// A barrier of the hosts. Stops the job if they are in different calls.
std::vector<Offer> meet_in(const Call& call, Group& group, Collective collective,
                           std::array<std::uint64_t, 3> terms = {});

class SymmetricHeap {
 public:
  /// Every rank makes it. Its pages are committed as they are touched.
  SymmetricHeap(const Call& call, Group& group, std::uint64_t capacity, bool is_on_host);

  const std::vector<fabric::Buffer*>& windows() const { return windows_; }
  fabric::Buffer& own() const { return *windows_[group_.rank()]; }

  /// Both throw CallError.
  void* allocate(const Call& call, std::uint64_t bytes, std::uint64_t alignment, bool clears);
  void free(const Call& call, void* allocation);

 private:
  static constexpr std::uint64_t kNoRoom = UINT64_MAX;

  std::uint64_t first_fit(std::uint64_t bytes, std::uint64_t alignment) const;
  void compare_requests(const Call& call, const std::vector<Offer>& offers);
  void prepare(const Call& call, std::uint64_t offset, std::uint64_t bytes, bool clears) const;
  void note_parts(const Call& call, const std::vector<Offer>& offers, bool are_freed) const;

  Group& group_;
  std::uint64_t capacity_;
  bool is_on_host_;
  std::vector<fabric::Buffer*> windows_;                // by rank
  std::map<std::uint64_t, std::uint64_t> allocations_;  // the bytes at each offset
  std::uint64_t bytes_in_use_ = 0;
  const void* uneven_site_ = nullptr;  // the latest call in which the ranks have differed
};

}  // namespace tilepod::host
