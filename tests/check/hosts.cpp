// hosts WAY: rank 1 clears a word of its window and rank 0's kernel then adds to it. WAY is what lies in between.
#include <pto/pto-inst.hpp>
#include <string>

#include "../../examples/common/rank.hpp"

__global__ __vector__ void add_one(__gm__ Windows* windows, __gm__ int32_t* word) {
  pto::comm::TNOTIFY(pto::comm::Signal(on_peer(windows, word, 1)), 1, pto::comm::NotifyOp::AtomicAdd);  // @hosts
}

namespace {

void pass(const std::string& way, const Rank& rank) {
  int token = 0;
  MPI_Request request{};
  if (way == "barrier") Rank::barrier();
  if (way == "allreduce") MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (way == "broadcast") MPI_Bcast(&token, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (way == "broadcast-from-the-reader") MPI_Bcast(&token, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (way == "hccl") HcclBarrier(rank.comm(), rank.stream());
  if (way != "message") return;
  if (rank.id() == 1) MPI_Send(&token, 1, MPI_INT, 0, 5, MPI_COMM_WORLD);
  if (rank.id() == 1) return;
  MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  Rank rank(&argc, &argv);
  const std::string way = argv[1];
  int32_t* word = rank.take_from_window<int32_t>(1);
  if (rank.id() == 1) CHECK(aclrtMemset(word, sizeof *word, 0, sizeof *word));  // @hosts
  if (way == "only-one-in-the-barrier" && rank.id() == 1) HcclBarrier(rank.comm(), rank.stream());
  pass(way, rank);
  if (rank.id() == 0) add_one<<<1, nullptr, rank.stream()>>>(rank.windows(), word);
  rank.synchronize();
  return way == "fail" ? 1 : 0;
}
