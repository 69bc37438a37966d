// MPI's collectives. Each blocking one becomes its non-blocking form and a wait that sleeps.
#include <algorithm>

#include "mpi/forwarding.hpp"

namespace tilepod::mpi {
namespace {

/// Whose data reaches whom. MPI promises no other order: a broadcast is not a barrier.
struct Flow {
  bool sends = true;
  bool receives = true;
};

Flow from_root(MPI_Comm comm, int root) { return {rank_in(comm) == root, rank_in(comm) != root}; }
Flow to_root(MPI_Comm comm, int root) { return {rank_in(comm) != root, rank_in(comm) == root}; }

Arrival begin(const MpiCall& call, MPI_Comm comm, Flow flow) {
  if (!call.is_observed()) return {};
  const std::uint64_t key = next_collective_key(comm);
  if (flow.sends) call.note_message(true, key);
  return flow.receives ? Arrival{key} : Arrival{};
}

/// `start` is the non-blocking function, and `arguments` are its arguments before the communicator.
template <typename Start, typename... Arguments>
int run(const MpiCall& call, MPI_Comm comm, Flow flow, std::size_t bytes, Start start, Arguments... arguments) {
  const Arrival arrival = begin(call, comm, flow);
  MPI_Request request{};
  const int result = start(arguments..., comm, &request);
  return result != MPI_SUCCESS ? result : complete(call, request, MPI_STATUS_IGNORE, arrival, bytes * size_of(comm));
}

template <typename Start, typename... Arguments>
int post(const MpiCall& call, MPI_Comm comm, Flow flow, std::size_t bytes, MPI_Request* request, Start start,
         Arguments... arguments) {
  const Arrival arrival = begin(call, comm, flow);
  const int result = start(arguments..., comm, request);
  if (result == MPI_SUCCESS) remember(*request, arrival, bytes * size_of(comm));
  return result;
}

std::size_t largest_part(const int* counts, MPI_Datatype type, MPI_Comm comm) {
  return bytes_of(*std::max_element(counts, counts + size_of(comm)), type);
}

}  // namespace

int meet(const MpiCall& call, MPI_Comm comm) {
  const auto barrier = [&] { return run(call, comm, {}, 0, PMPI_Ibarrier); };
  return comm == MPI_COMM_WORLD ? call.meet_world(barrier) : barrier();
}

#pragma GCC visibility push(default)
extern "C" {

int MPI_Barrier(MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return meet(call, comm);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  return post(call, comm, {}, 0, request, PMPI_Ibarrier);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, from_root(comm, root), bytes_of(count, type), PMPI_Ibcast, data, count, type, root);
}

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  return post(call, comm, from_root(comm, root), bytes_of(count, type), request, PMPI_Ibcast, data, count, type, root);
}

int MPI_Reduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, to_root(comm, root), bytes_of(count, type), PMPI_Ireduce, in, out, count, type, op, root);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(count, type), PMPI_Iallreduce, in, out, count, type, op);
}

int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  return post(call, comm, {}, bytes_of(count, type), request, PMPI_Iallreduce, in, out, count, type, op);
}

int MPI_Scan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(count, type), PMPI_Iscan, in, out, count, type, op);
}

int MPI_Exscan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(count, type), PMPI_Iexscan, in, out, count, type, op);
}

int MPI_Reduce_scatter(const void* in, void* out, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, largest_part(counts, type, comm), PMPI_Ireduce_scatter, in, out, counts, type, op);
}

int MPI_Reduce_scatter_block(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(count, type), PMPI_Ireduce_scatter_block, in, out, count, type, op);
}

int MPI_Gather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
               int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  const Flow flow = to_root(comm, root);
  return run(call, comm, flow, flow.sends ? bytes_of(in_count, in_type) : bytes_of(out_count, out_type), PMPI_Igather,
             in, in_count, in_type, out, out_count, out_type, root);
}

int MPI_Gatherv(const void* in, int in_count, MPI_Datatype in_type, void* out, const int* out_counts, const int* places,
                MPI_Datatype out_type, int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  const Flow flow = to_root(comm, root);
  return run(call, comm, flow, flow.sends ? bytes_of(in_count, in_type) : largest_part(out_counts, out_type, comm),
             PMPI_Igatherv, in, in_count, in_type, out, out_counts, places, out_type, root);
}

int MPI_Scatter(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
                int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  const Flow flow = from_root(comm, root);
  return run(call, comm, flow, flow.sends ? bytes_of(in_count, in_type) : bytes_of(out_count, out_type), PMPI_Iscatter,
             in, in_count, in_type, out, out_count, out_type, root);
}

int MPI_Scatterv(const void* in, const int* in_counts, const int* places, MPI_Datatype in_type, void* out,
                 int out_count, MPI_Datatype out_type, int root, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  const Flow flow = from_root(comm, root);
  return run(call, comm, flow, flow.sends ? largest_part(in_counts, in_type, comm) : bytes_of(out_count, out_type),
             PMPI_Iscatterv, in, in_counts, places, in_type, out, out_count, out_type, root);
}

int MPI_Allgather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
                  MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(out_count, out_type), PMPI_Iallgather, in, in_count, in_type, out, out_count,
             out_type);
}

int MPI_Allgatherv(const void* in, int in_count, MPI_Datatype in_type, void* out, const int* out_counts,
                   const int* places, MPI_Datatype out_type, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, largest_part(out_counts, out_type, comm), PMPI_Iallgatherv, in, in_count, in_type, out,
             out_counts, places, out_type);
}

int MPI_Alltoall(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
                 MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, bytes_of(out_count, out_type), PMPI_Ialltoall, in, in_count, in_type, out, out_count,
             out_type);
}

int MPI_Alltoallv(const void* in, const int* in_counts, const int* in_places, MPI_Datatype in_type, void* out,
                  const int* out_counts, const int* out_places, MPI_Datatype out_type, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return run(call, comm, {}, largest_part(out_counts, out_type, comm), PMPI_Ialltoallv, in, in_counts, in_places,
             in_type, out, out_counts, out_places, out_type);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::mpi
