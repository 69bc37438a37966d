// The start-up of a program that runs one process for each rank.
#pragma once

#include <mpi.h>

#include <cstdio>
#include <optional>

#include "tilepod/ops/team.hpp"

namespace tilepod::ops {

/// Starts MPI, ACL and HCCL, takes the device with the rank's number, and makes a team of all ranks.
class MpiWorld {
 public:
  MpiWorld(int* argc, char*** argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(aclInit(nullptr), "aclInit");
    check(aclrtSetDevice(rank), "aclrtSetDevice");
    HcclRootInfo root{};
    if (rank == 0) check(HcclGetRootInfo(&root), "HcclGetRootInfo");
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
    check(HcclCommInitRootInfo(ranks, &root, rank, &comm_), "HcclCommInitRootInfo");
    team_.emplace(comm_, stream_.emplace().get());
  }

  /// Waits for all ranks, unless an exception is on its way: they may never come then.
  ~MpiWorld() {
    if (std::uncaught_exceptions() > 0) return;
    const int rank = team_->rank();
    aclrtSynchronizeDevice();
    MPI_Barrier(MPI_COMM_WORLD);
    HcclCommDestroy(comm_);
    stream_.reset();
    aclrtResetDevice(rank);
    aclFinalize();
    MPI_Finalize();
  }

  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;

  Team& team() { return *team_; }

 private:
  HcclComm comm_ = nullptr;
  std::optional<Stream> stream_;
  std::optional<Team> team_;
};

/// A whole main. Returns what `body(team)` does, or prints what it throws and returns 1.
template <typename Body>
int run_in_world(int argc, char** argv, Body body) noexcept {
  try {
    MpiWorld world(&argc, &argv);
    return body(world.team());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace tilepod::ops
