// One rank's view of an instance of SHMEM. It never changes: the host publishes a new one.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "front/shmem/replaced_signals.hpp"
#include "runtime/notify.hpp"
#include "shmem/types.hpp"

namespace tilepod::shmem {

/// Every `stride`th rank of the world from `start` on.
struct Team {
  int start;
  int stride;
  int size;
  std::size_t barrier_offset = 0;  // of its lines in each rank's window for barriers

  /// Both give -1 for one that is no member.
  int rank_of(int member) const { return member >= 0 && member < size ? start + member * stride : -1; }
  int member_of(int rank) const {
    const int member = (rank - start) / stride;
    return rank >= 0 && rank_of(member) == rank ? member : -1;
  }
};

/// In a barrier each member has one in every member's window.
struct alignas(ACLSHMEM_SYNCBIT_SIZE) BarrierLine {
  std::int32_t signal;     // how often it has come
  std::int32_t own_count;  // how often the window's owner has told it so
};

struct Instance {
  struct Heap {
    std::vector<std::byte*> by_rank;
    std::size_t bytes = 0;
  };

  /// Null unless the address lies in one of this rank's heaps, and `pe` is a rank.
  void* on_rank(const void* symmetric, int pe) const {
    for (const Heap& heap : heaps) {
      if (heap.by_rank.empty() || pe < 0 || pe >= ranks) continue;
      const std::size_t offset = static_cast<const std::byte*>(symmetric) - heap.by_rank[rank];
      if (offset < heap.bytes) return heap.by_rank[pe] + offset;
    }
    return nullptr;
  }
  /// Null unless this rank is a member.
  const Team* team(aclshmem_team_t handle) const {
    const auto found = teams.find(handle);
    return found != teams.end() ? &found->second : nullptr;
  }

  std::uint64_t id;
  int rank;
  int ranks;
  unsigned engines;                              // of data_op_engine_type_t
  std::array<Heap, 2> heaps = {};                // by aclshmem_mem_type_t
  std::vector<std::byte*> barrier_windows = {};  // each starts with its rank's ReplacedSignals
  std::map<aclshmem_team_t, Team> teams = {};
  aclshmem_device_host_state_t* state = nullptr;
  std::vector<std::shared_ptr<runtime::Notify>> notifies = {};  // by vector core
};

}  // namespace tilepod::shmem
