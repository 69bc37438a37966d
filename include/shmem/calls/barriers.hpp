// Barriers of a team's ranks, and the completion of one core's own work.
#pragma once

#include "shmem/entries.hpp"

#define TILEPOD_ROW(of_team, of_all, has_cube_cores)                                          \
  TILEPOD_INLINE void of_team(aclshmem_team_t team) {                                         \
    tilepod::shmem::on_vector::barrier({#of_team, true}, team, has_cube_cores);               \
  }                                                                                           \
  TILEPOD_INLINE void of_all() {                                                              \
    tilepod::shmem::on_vector::barrier({#of_all, true}, ACLSHMEM_TEAM_WORLD, has_cube_cores); \
  }
TILEPOD_ROW(aclshmem_barrier, aclshmem_barrier_all, true)
TILEPOD_ROW(aclshmem_sync, aclshmem_sync_all, true)
TILEPOD_ROW(aclshmemx_barrier_vec, aclshmemx_barrier_all_vec, false)
#undef TILEPOD_ROW

TILEPOD_INLINE void aclshmemx_barrier_on_stream(aclshmem_team_t team, aclrtStream stream) {
  tilepod::shmem::on_vector::barrier({"aclshmemx_barrier_on_stream", false, true, stream}, team, true);
}

TILEPOD_INLINE void aclshmemx_barrier_all_on_stream(aclrtStream stream) {
  tilepod::shmem::on_vector::barrier({"aclshmemx_barrier_all_on_stream", false, true, stream}, ACLSHMEM_TEAM_WORLD,
                                     true);
}

/// What follows on the stream comes after what the team's ranks have queued before their own calls.
TILEPOD_INLINE void aclshmemx_handle_wait(aclshmem_handle_t handle, aclrtStream stream) {
  tilepod::shmem::on_vector::barrier({"aclshmemx_handle_wait", false, true, stream}, handle.team_id, true);
}

TILEPOD_INLINE void aclshmem_quiet() { tilepod::shmem::quiet({"aclshmem_quiet", true}); }
TILEPOD_INLINE void aclshmem_fence() { tilepod::shmem::quiet({"aclshmem_fence", true}); }
TILEPOD_INLINE void aclshmemx_quiet_on_stream(aclrtStream stream) {
  tilepod::shmem::quiet({"aclshmemx_quiet_on_stream", false, true, stream});
}
