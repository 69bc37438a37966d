#include "mpi/forwarding.hpp"

#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "events/mix.hpp"

namespace tilepod::mpi {
namespace {

std::uint64_t next_in_series(std::uint64_t series, bool is_send) {
  static std::mutex mutex;
  static auto& counts = *new std::map<std::pair<std::uint64_t, bool>, std::uint64_t>;
  const std::lock_guard guard(mutex);
  return events::key_of(series, ++counts[{series, is_send}]);
}

}  // namespace

std::uint64_t identity_of(MPI_Comm comm) {
  MPI_Group group{};
  MPI_Group world{};
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> ranks(size_of(comm));
  std::vector<int> world_ranks(ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  PMPI_Group_translate_ranks(group, static_cast<int>(ranks.size()), ranks.data(), world, world_ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return std::accumulate(world_ranks.begin(), world_ranks.end(), std::uint64_t{0}, events::key_of<std::uint64_t, int>);
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

std::size_t bytes_of(int count, MPI_Datatype type) {
  int bytes = 0;
  if (count > 0) PMPI_Type_size(type, &bytes);
  return static_cast<std::size_t>(count) * bytes;
}

std::uint64_t next_message_key(MPI_Comm comm, int source, int destination, int tag, bool is_send) {
  return next_in_series(events::key_of(identity_of(comm), source, destination, tag), is_send);
}

std::uint64_t next_collective_key(MPI_Comm comm) { return next_in_series(identity_of(comm), true); }

void Arrival::note(const MpiCall& call, const MPI_Status& status) const {
  if (key) call.note_message(false, *key);
  if (message_on && call.is_observed() && status.MPI_SOURCE >= 0) {
    call.note_message(false,
                      next_message_key(*message_on, status.MPI_SOURCE, rank_in(*message_on), status.MPI_TAG, false));
  }
}

int complete(const MpiCall& call, MPI_Request& request, MPI_Status* status, const Arrival& arrival, std::size_t bytes,
             const std::string& detail) {
  MPI_Status own_status{};
  if (status == MPI_STATUS_IGNORE) status = &own_status;
  const int result = wait_with(call, bytes, detail, [&](int* is_done) { return PMPI_Test(&request, is_done, status); });
  if (result == MPI_SUCCESS) arrival.note(call, *status);
  return result;
}

}  // namespace tilepod::mpi
