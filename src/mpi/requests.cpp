// Waiting for and testing the requests of non-blocking MPI calls.
#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "mpi/forwarding.hpp"

namespace tilepod::mpi {
namespace {

struct Pending {
  Arrival arrival;
  std::size_t bytes;
};

std::mutex pending_mutex;
std::map<MPI_Request, Pending>& pending() {
  static auto& all = *new std::map<MPI_Request, Pending>;
  return all;
}

/// The requests as they were before MPI resets the completed ones.
class Requests {
 public:
  Requests(const MPI_Request* requests, int count) : requests_(requests, requests + std::max(count, 0)) {}

  std::size_t bytes() const {
    const std::lock_guard guard(pending_mutex);
    std::size_t total = 0;
    for (MPI_Request request : requests_) {
      if (request == MPI_REQUEST_NULL) continue;
      const auto found = pending().find(request);
      total += found != pending().end() ? found->second.bytes : kUnknownBytes;
    }
    return total;
  }

  void note_completed(const MpiCall& call, int index, const MPI_Status& status) const {
    const std::lock_guard guard(pending_mutex);
    if (const auto entry = pending().extract(requests_[index])) entry.mapped().arrival.note(call, status);
  }

 private:
  std::vector<MPI_Request> requests_;
};

int test_all(const MpiCall& call, int count, MPI_Request* requests, int* is_done, MPI_Status* statuses) {
  const Requests before(requests, count);
  std::vector<MPI_Status> own_statuses(statuses == MPI_STATUSES_IGNORE ? std::max(count, 1) : 0);
  if (statuses == MPI_STATUSES_IGNORE) statuses = own_statuses.data();
  const int result = PMPI_Testall(count, requests, is_done, statuses);
  if (result != MPI_SUCCESS || *is_done == 0) return result;
  for (int index = 0; index < count; ++index) before.note_completed(call, index, statuses[index]);
  return result;
}

int test_any(const MpiCall& call, int count, MPI_Request* requests, int* index, int* is_done, MPI_Status* status) {
  const Requests before(requests, count);
  MPI_Status own_status{};
  if (status == MPI_STATUS_IGNORE) status = &own_status;
  const int result = PMPI_Testany(count, requests, index, is_done, status);
  if (result == MPI_SUCCESS && *is_done != 0 && *index != MPI_UNDEFINED) before.note_completed(call, *index, *status);
  return result;
}

int noted(const MpiCall& call, int result, const int* is_done) {
  call.note_test(result != MPI_SUCCESS || *is_done != 0);
  return result;
}

}  // namespace

void remember(MPI_Request request, const Arrival& arrival, std::size_t bytes) {
  const std::lock_guard guard(pending_mutex);
  pending()[request] = {arrival, bytes};
}

#pragma GCC visibility push(default)
extern "C" {

int MPI_Test(MPI_Request* request, int* is_done, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  int index = 0;
  return noted(call, test_any(call, 1, request, &index, is_done, status), is_done);
}

int MPI_Testany(int count, MPI_Request* requests, int* index, int* is_done, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  return noted(call, test_any(call, count, requests, index, is_done, status), is_done);
}

int MPI_Testall(int count, MPI_Request* requests, int* is_done, MPI_Status* statuses) {
  TILEPOD_MPI_CALL(call);
  return noted(call, test_all(call, count, requests, is_done, statuses), is_done);
}

int MPI_Iprobe(int from, int tag, MPI_Comm comm, int* has_come, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  return noted(call, PMPI_Iprobe(from, tag, comm, has_come, status), has_come);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  int index = 0;
  return wait_with(call, Requests(request, 1).bytes(), {},
                   [&](int* is_done) { return test_any(call, 1, request, &index, is_done, status); });
}

int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  TILEPOD_MPI_CALL(call);
  return wait_with(call, Requests(requests, count).bytes(), {},
                   [&](int* is_done) { return test_any(call, count, requests, index, is_done, status); });
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  TILEPOD_MPI_CALL(call);
  return wait_with(call, Requests(requests, count).bytes(), {},
                   [&](int* is_done) { return test_all(call, count, requests, is_done, statuses); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::mpi
