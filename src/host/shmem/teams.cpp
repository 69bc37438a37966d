// Making and ending teams.
#include "host/shmem/session.hpp"
#include "shmem/host.hpp"

namespace tilepod::host {
namespace {

shmem::Team known_team(const Session& session, aclshmem_team_t handle) {
  if (session.instance().id != 0) {
    throw CallError(ACLSHMEM_NOT_SUPPORTED, "only instance 0 has teams, and this is instance {}",
                    session.instance().id);
  }
  const shmem::Team* team = session.instance().team(handle);
  if (team == nullptr) throw CallError(ACLSHMEM_INVALID_PARAM, "{} is no team of this rank", handle);
  return *team;
}

aclshmem_team_t split(Session& session, const shmem::Team& parent, int start, int stride, int size) {
  if (start < 0 || stride < 1 || size < 1 || start + std::int64_t{size - 1} * stride >= parent.size) {
    throw CallError(ACLSHMEM_INVALID_PARAM, "{} ranks from {} on and {} apart do not fit a team of {}", size, start,
                    stride, parent.size);
  }
  return session.add_team({parent.rank_of(start), size > 1 ? stride * parent.stride : 1, size});
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int aclshmem_team_split_strided(aclshmem_team_t parent, int start, int stride, int size, aclshmem_team_t* team) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) {
    non_null(team, "the new team") = ACLSHMEM_TEAM_INVALID;
    Session& session = sessions.require_current();
    *team = split(session, known_team(session, parent), start, stride, size);
  });
}

int aclshmem_team_split_2d(aclshmem_team_t parent, int width, aclshmem_team_t* row, aclshmem_team_t* column) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) {
    non_null(row, "the first new team") = non_null(column, "the second new team") = ACLSHMEM_TEAM_INVALID;
    if (width < 1) throw CallError(ACLSHMEM_INVALID_PARAM, "the width is {}", width);
    Session& session = sessions.require_current();
    const shmem::Team whole = known_team(session, parent);
    const int across = std::min(width, whole.size);
    const int own = whole.member_of(session.instance().rank);
    const int first_in_row = own - own % across;
    *row = split(session, whole, first_in_row, 1, std::min(across, whole.size - first_in_row));
    *column = split(session, whole, own % across, across, (whole.size - own % across + across - 1) / across);
  });
}

void aclshmem_team_destroy(aclshmem_team_t team) {
  if (team == ACLSHMEM_TEAM_INVALID) return;
  shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) {
    if (team == ACLSHMEM_TEAM_WORLD) throw CallError(ACLSHMEM_INVALID_PARAM, "only aclshmem_finalize ends the world");
    known_team(sessions.require_current(), team);
    sessions.require_current().remove_team(team);
  });
}

int aclshmem_team_get_config(aclshmem_team_t team, aclshmem_team_config_t* config) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) {
    known_team(sessions.require_current(), team);
    non_null(config, "config") = sessions.require_current().instance().state->team_pools[team]->config;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
