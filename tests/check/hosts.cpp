// hosts WAY: rank 1 clears a word of its window and rank 0's kernel then adds to it. WAY is what lies in between.
#include <pto/pto-inst.hpp>
#include <string>

#include "tilepod/ops/mpi_world.hpp"

namespace ops = tilepod::ops;

__global__ __vector__ void add_one(__gm__ int32_t* word) {
  pto::comm::TNOTIFY(pto::comm::Signal(word), 1, pto::comm::NotifyOp::AtomicAdd);  // @hosts
}

namespace {

void pass(const std::string& way, const ops::Team& team) {
  int token = 0;
  MPI_Request request{};
  if (way == "barrier") MPI_Barrier(MPI_COMM_WORLD);
  if (way == "allreduce") MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (way == "broadcast") MPI_Bcast(&token, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (way == "broadcast-from-the-reader") MPI_Bcast(&token, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (way == "hccl") HcclBarrier(team.comm(), team.stream());
  if (way != "message") return;
  if (team.rank() == 1) MPI_Send(&token, 1, MPI_INT, 0, 5, MPI_COMM_WORLD);
  if (team.rank() == 1) return;
  MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    const std::string way = argv[1];
    int32_t* word = team.allocate_signals(1);
    team.barrier();
    if (team.rank() == 1) ops::clear(word, 1);  // @hosts
    if (way == "only-one-in-the-barrier" && team.rank() == 1) HcclBarrier(team.comm(), team.stream());
    pass(way, team);
    if (team.rank() == 0) add_one<<<1, nullptr, team.stream()>>>(ops::on_peer(team.peers(), word, 1));
    team.synchronize();
    return way == "fail" ? 1 : 0;
  });
}
