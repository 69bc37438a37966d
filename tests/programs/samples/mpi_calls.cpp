// Every MPI call that tilepod forwards, with the result that MPI promises; and ranks that wait for each other in vain.
#include <mpi.h>

#include <numeric>
#include <vector>

#include "modes.hpp"

constexpr int kRanks = 3;
constexpr int kCounts[kRanks] = {1, 1, 1};
constexpr int kBackwards[kRanks] = {2, 1, 0};

static int rank;
static int next() { return (rank + 1) % kRanks; }
static int previous() { return (rank + kRanks - 1) % kRanks; }
static int digits(const int* values) { return values[0] * 100 + values[1] * 10 + values[2]; }

MODE(reductions) {
  const int own = rank + 1;
  const int three[kRanks] = {own, 2 * own, 3 * own};
  int result = 0;
  OK(MPI_Reduce(&own, &result, 1, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD));
  EXPECT_EQ(result, rank == 1 ? 6 : 0);
  OK(MPI_Allreduce(&own, &result, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
  EXPECT_EQ(result, 3);
  OK(MPI_Scan(&own, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
  EXPECT_EQ(result, own * (own + 1) / 2);
  OK(MPI_Exscan(&own, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
  if (rank > 0) EXPECT_EQ(result, rank * own / 2);
  OK(MPI_Reduce_scatter(three, &result, kCounts, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
  EXPECT_EQ(result, 6 * own);
  OK(MPI_Reduce_scatter_block(three, &result, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
  EXPECT_EQ(result, 3 * own);
}

MODE(movements) {
  int own = rank + 1;
  int all[kRanks] = {};
  OK(MPI_Gather(&own, 1, MPI_INT, all, 1, MPI_INT, 2, MPI_COMM_WORLD));
  EXPECT_EQ(digits(all), rank == 2 ? 123 : 0);
  OK(MPI_Scatterv(all, kCounts, kBackwards, MPI_INT, &own, 1, MPI_INT, 2, MPI_COMM_WORLD));
  OK(MPI_Allgather(&own, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD));
  EXPECT_EQ(digits(all), 321);
  OK(MPI_Gatherv(&own, 1, MPI_INT, all, kCounts, kBackwards, MPI_INT, 0, MPI_COMM_WORLD));
  OK(MPI_Scatter(all, 1, MPI_INT, &own, 1, MPI_INT, 0, MPI_COMM_WORLD));
  OK(MPI_Allgatherv(&own, 1, MPI_INT, all, kCounts, kBackwards, MPI_INT, MPI_COMM_WORLD));
  EXPECT_EQ(digits(all), 321);
  int turned[kRanks] = {};
  OK(MPI_Alltoall(all, 1, MPI_INT, turned, 1, MPI_INT, MPI_COMM_WORLD));
  EXPECT_EQ(digits(turned), 111 * (3 - rank));
  OK(MPI_Alltoallv(all, kCounts, kBackwards, MPI_INT, turned, kCounts, kBackwards, MPI_INT, MPI_COMM_WORLD));
  EXPECT_EQ(digits(turned), 111 * (rank + 1));
}

MODE(messages) {
  int got = -1;
  MPI_Status status;
  OK(MPI_Sendrecv(&rank, 1, MPI_INT, next(), 1, &got, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &status));
  EXPECT_EQ(got, previous());
  EXPECT_EQ(status.MPI_SOURCE, previous());
  MPI_Request requests[2];
  OK(MPI_Issend(&rank, 1, MPI_INT, previous(), 2, MPI_COMM_WORLD, requests));
  OK(MPI_Probe(next(), MPI_ANY_TAG, MPI_COMM_WORLD, &status));
  EXPECT_EQ(status.MPI_TAG, 2);
  OK(MPI_Irecv(&got, 1, MPI_INT, next(), 2, MPI_COMM_WORLD, requests + 1));
  OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
  EXPECT_EQ(got, next());
  OK(MPI_Iallreduce(&rank, &got, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, requests + 1));
  int index = -1;
  OK(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE));
  EXPECT_EQ(index, 1);
  EXPECT_EQ(got, 3);
  OK(MPI_Ibarrier(MPI_COMM_WORLD, requests));
  for (int is_done = 0; is_done == 0;) OK(MPI_Test(requests, &is_done, MPI_STATUS_IGNORE));
}

/// Long transfers, during which every rank waits, are no deadlock.
MODE(large_messages) {
  std::vector<int> values(8 << 20, rank);
  OK(MPI_Allreduce(MPI_IN_PLACE, values.data(), values.size(), MPI_INT, MPI_SUM, MPI_COMM_WORLD));
  EXPECT_EQ(values.back(), 3);
  if (rank == 0) std::iota(values.begin(), values.end(), 0);
  if (rank == 0) OK(MPI_Send(values.data(), values.size(), MPI_INT, 1, 0, MPI_COMM_WORLD));
  if (rank == 1) OK(MPI_Recv(values.data(), values.size(), MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  OK(MPI_Bcast(values.data(), values.size(), MPI_INT, 1, MPI_COMM_WORLD));
  EXPECT_EQ(values.back(), values.size() - 1);
}

MODE(communicators) {
  MPI_Comm part;
  MPI_Comm copy;
  OK(MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &part));
  OK(MPI_Comm_dup(part, &copy));
  int sum = 0;
  OK(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, copy));
  EXPECT_EQ(sum, rank == 1 ? 1 : 2);
}

MODE(all_receive_first) {
  int got = 0;
  MPI_Recv(&got, 1, MPI_INT, previous(), 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // @receive
  MPI_Send(&rank, 1, MPI_INT, next(), 7, MPI_COMM_WORLD);
}

/// Rank 0 keeps testing, and the others answer only after work on their devices.
MODE(test_until_answered) {
  OK(aclrtSetDevice(rank));
  const int own = rank == 0 ? 1 : 1 + read_word(device_words(1));
  int sum = 0;
  MPI_Request request;
  OK(MPI_Iallreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request));
  for (int is_done = 0; is_done == 0;) OK(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
  EXPECT_EQ(sum, kRanks);
}

MODE(probe_forever) {
  for (int has_come = 0; has_come == 0;) MPI_Iprobe(next(), 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
}

MODE(exit_at_once) {
  static char buffer[BUFSIZ];
  std::setvbuf(stdout, buffer, _IOFBF, sizeof buffer);  // MPICH has turned buffering off
  std::puts("left");
  std::exit(0);
}

int main(int argc, char** argv) {
  int provided = 0;
  OK(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided));
  OK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  for (int index = 1; index < argc; ++index) modes().at(argv[index])();
  say("done");
  return MPI_Finalize();
}
