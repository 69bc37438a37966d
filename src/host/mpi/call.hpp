// The runtime's side of the MPI forwarding libraries. It knows nothing of either ABI.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "host/group/world.hpp"

#pragma GCC visibility push(default)
namespace tilepod::host {

class MpiCall {
 public:
  MpiCall(const char* name, const void* site);
  ~MpiCall();
  MpiCall(const MpiCall&) = delete;
  MpiCall& operator=(const MpiCall&) = delete;

  /// Whether anyone listens to `note_message`.
  bool is_observed() const;
  /// A send is noted before MPI gets it, and a receive after MPI has completed it.
  void note_message(bool is_send, std::uint64_t key) const;

  /// Calls `test` until it holds, and sleeps while no rank can progress. `bytes` bounds the size of the message, and
  /// `detail` completes "waits in MPI_Recv".
  void wait(const std::function<bool()>& test, std::size_t bytes, const std::string& detail = {}) const;

  /// Runs a barrier of the whole world.
  int meet_world(const std::function<int()>& barrier) const;

  /// For a call that does not wait. A host that keeps testing in vain counts as polling.
  void note_test(bool has_succeeded) const;

  /// Ends the job as MPI_Abort would.
  [[noreturn]] void abort(int code) const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  const char* name_;
  const void* site_;
};

/// Runs MPI's initialisation, whose threads never launch kernels.
int initialise_mpi(const std::function<int()>& initialise);

struct MpiGroup {
  std::uint64_t identity;  // the same for all of its ranks
  int rank;
  int size;
};
/// Takes the address of an MPI_Comm, or null for the world.
using DescribeMpiGroup = MpiGroup (*)(const void* communicator);

void enter_mpi_world(const World& world, DescribeMpiGroup describe);
/// Null outside MPI_Init and MPI_Finalize.
DescribeMpiGroup mpi_group_describer();
/// `meet` is a barrier.
int finalise_mpi(const std::function<void()>& meet, int (*finalise)());

}  // namespace tilepod::host
#pragma GCC visibility pop
