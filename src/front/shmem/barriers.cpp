// A barrier of ranks: each rank's cores meet, its vector cores signal the other ranks and wait, and its cores meet
// again.
#include "front/ascend_c/events.hpp"
#include "front/shmem/operations.hpp"

namespace tilepod::shmem {
namespace {

void meet_other_ranks(const Call& call, const Team& team) {
  const Instance& instance = call.instance();
  const isa::Place& place = call.core.place();
  const auto lines_of = [&](int rank) {
    return reinterpret_cast<BarrierLine*>(instance.barrier_windows[rank] + team.barrier_offset);
  };
  const auto for_own_peers = [&](auto visit) {
    for (std::int64_t member = place.index(); member < team.size; member += place.cores()) {
      if (const int peer = team.rank_of(static_cast<int>(member)); peer != instance.rank)
        visit(peer, lines_of(instance.rank)[peer]);
    }
  };
  for_own_peers([&](int peer, BarrierLine& line) {
    call.issue(isa::Notify{&lines_of(peer)[instance.rank].signal, ++line.own_count, false, true});
  });
  for_own_peers([&](int peer, const BarrierLine& line) {
    call.issue(isa::TestSignals{&line.signal, {1, 1, 1, 1, 1}, {}, isa::Comparison::Ge, line.own_count, true, peer});
  });
}

}  // namespace

void barrier(const Call& call, aclshmem_team_t handle, bool has_cube_cores) {
  Core& core = call.core;
  const entry::KernelInfo& kernel = core.launch().kernel;
  if (kernel.vector_cores == 0) {
    core.fail({Fault::Misuse, fmt::format("vector cores carry a barrier out, and {} has none", core.launch().name()),
               "mark the kernel __mix__(1, 2)"});
  }
  if (handle == ACLSHMEM_TEAM_INVALID || (core.place().is_cube && !has_cube_cores)) return;
  const Team* team = call.instance().team(handle);
  if (team == nullptr) core.fail("{} is no team of this rank: it was never made, or has been destroyed", handle);
  // Only a mixed kernel has the chip's own barrier, which drains the pipes.
  const bool is_mixed = kernel.cube_cores > 0;
  const isa::CoreBarrier of_own_cores{has_cube_cores ? isa::CoreSet::All : isa::CoreSet::Vector, nullptr, 0, !is_mixed,
                                      false};
  if (is_mixed) ascend_c::drain(core, isa::Origin::Instruction);
  call.issue(of_own_cores);
  if (!core.place().is_cube) meet_other_ranks(call, *team);
  call.issue(of_own_cores);
}

void on_vector::barrier_of_own_cores() {
  Call("aclshmemi_barrier_core_soft", TILEPOD_CALLER, Purpose::ShmemBarrier)
      .issue(isa::CoreBarrier{isa::CoreSet::Vector, nullptr, 0, true, false});
}

}  // namespace tilepod::shmem
