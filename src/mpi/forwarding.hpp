// What the forwarded MPI functions share. This folder is compiled once for each MPI's header.
#pragma once

#include <mpi.h>

#include <optional>

#include "host/mpi/call.hpp"

#define TILEPOD_MPI_CALL(call) const ::tilepod::host::MpiCall call(__func__, __builtin_return_address(0))

namespace tilepod::mpi {

using host::MpiCall;

/// For a message whose size this rank cannot know.
inline constexpr std::size_t kUnknownBytes = 64 << 20;

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
/// Handles differ between ranks, but the members do not.
std::uint64_t identity_of(MPI_Comm comm);
std::size_t bytes_of(int count, MPI_Datatype type);

/// Equal on both sides: for the nth message between two ranks with one tag, or a group's nth collective call.
std::uint64_t next_message_key(MPI_Comm comm, int source, int destination, int tag, bool is_send);
std::uint64_t next_collective_key(MPI_Comm comm);

/// What the completion of a request tells this rank.
struct Arrival {
  std::optional<std::uint64_t> key = {};
  std::optional<MPI_Comm> message_on = {};  // the key then depends on the status

  void note(const MpiCall& call, const MPI_Status& status) const;
};

/// Waits until `test(&is_done)`, one of MPI's tests, sets the flag or fails, and returns its result.
template <typename Test>
int wait_with(const MpiCall& call, std::size_t bytes, const std::string& detail, const Test& test) {
  int result = MPI_SUCCESS;
  const auto is_over = [&] {
    int is_done = 0;
    result = test(&is_done);
    return is_done != 0 || result != MPI_SUCCESS;
  };
  call.wait(is_over, bytes, detail);
  return result;
}

/// Keeps a request's meaning until the program completes it.
void remember(MPI_Request request, const Arrival& arrival, std::size_t bytes);

int complete(const MpiCall& call, MPI_Request& request, MPI_Status* status, const Arrival& arrival, std::size_t bytes,
             const std::string& detail = {});

/// A barrier in front of a call that has no non-blocking form, so that the waiting happens where it is seen.
int meet(const MpiCall& call, MPI_Comm comm);

}  // namespace tilepod::mpi
