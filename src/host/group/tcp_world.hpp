// The start of a job across hosts that has no MPI. Rank 0 listens until all ranks have come.
#pragma once

#include <cstdint>
#include <string>

namespace tilepod::host {

struct TcpInvitation {
  std::string host;
  std::string port;
  std::uint64_t name;  // a process that gives another is turned away
  int rank;
  int ranks;
  int seconds;
};

/// Throws std::system_error, with ETIMEDOUT for ranks that do not come.
void enter_world_by_tcp(const TcpInvitation& invitation);

}  // namespace tilepod::host
