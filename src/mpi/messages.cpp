// MPI's messages between two ranks.
#include "mpi/forwarding.hpp"

namespace tilepod::mpi {
namespace {

using StartSend = int (*)(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

struct Send {
  const void* data;
  int count;
  MPI_Datatype type;
  int to;
  int tag;
  MPI_Comm comm;

  int begin(const MpiCall& call, StartSend start, MPI_Request* request) const {
    if (call.is_observed()) call.note_message(true, next_message_key(comm, rank_in(comm), to, tag, true));
    return start(data, count, type, to, tag, comm, request);
  }
  int end(const MpiCall& call, MPI_Request& request) const {
    return complete(call, request, MPI_STATUS_IGNORE, {}, bytes_of(count, type),
                    " for rank " + std::to_string(to) + " to receive tag " + std::to_string(tag));
  }
  int run(const MpiCall& call, StartSend start) const {
    MPI_Request request{};
    const int result = begin(call, start, &request);
    return result != MPI_SUCCESS ? result : end(call, request);
  }
  int post(const MpiCall& call, StartSend start, MPI_Request* request) const {
    const int result = begin(call, start, request);
    if (result == MPI_SUCCESS) remember(*request, {}, bytes_of(count, type));
    return result;
  }
};

std::string for_message(int from, int tag) {
  return " for " + (tag == MPI_ANY_TAG ? "any tag" : "tag " + std::to_string(tag)) + " from " +
         (from == MPI_ANY_SOURCE ? "any rank" : "rank " + std::to_string(from));
}

int receive(const MpiCall& call, void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
            MPI_Status* status) {
  MPI_Request request{};
  const int result = PMPI_Irecv(data, count, type, from, tag, comm, &request);
  if (result != MPI_SUCCESS) return result;
  return complete(call, request, status, {.message_on = comm}, bytes_of(count, type), for_message(from, tag));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.run(call, PMPI_Isend);
}

int MPI_Ssend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.run(call, PMPI_Issend);
}

int MPI_Bsend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.run(call, PMPI_Ibsend);
}

int MPI_Rsend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.run(call, PMPI_Irsend);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.post(call, PMPI_Isend, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  return Send{data, count, type, to, tag, comm}.post(call, PMPI_Issend, request);
}

int MPI_Recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  return receive(call, data, count, type, from, tag, comm, status);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request) {
  TILEPOD_MPI_CALL(call);
  const int result = PMPI_Irecv(data, count, type, from, tag, comm, request);
  if (result == MPI_SUCCESS) remember(*request, {.message_on = comm}, bytes_of(count, type));
  return result;
}

int MPI_Sendrecv(const void* in, int in_count, MPI_Datatype in_type, int to, int in_tag, void* out, int out_count,
                 MPI_Datatype out_type, int from, int out_tag, MPI_Comm comm, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  const Send send{in, in_count, in_type, to, in_tag, comm};
  MPI_Request request{};
  int result = send.begin(call, PMPI_Isend, &request);
  if (result == MPI_SUCCESS) result = receive(call, out, out_count, out_type, from, out_tag, comm, status);
  return result != MPI_SUCCESS ? result : send.end(call, request);
}

int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  return wait_with(call, 0, for_message(from, tag),
                   [&](int* has_come) { return PMPI_Iprobe(from, tag, comm, has_come, status); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::mpi
