// Starting and ending MPI, and making communicators.
#include <fcntl.h>
#include <pmix.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "host/clocks.hpp"
#include "mpi/forwarding.hpp"
#include "mpi/pmi_bridge.hpp"

namespace tilepod::mpi {
namespace {

/// The ranks are not one job yet, so nobody would wake a sleeper.
void complete_before_job(MPI_Request request) {
  constexpr int kNapMicroseconds = 50;
  for (int is_done = 0; PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;) {
    usleep(kNapMicroseconds);
  }
}

void gather_before_job(const void* own, int bytes, void* all) {
  MPI_Request request{};
  PMPI_Iallgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD, &request);
  complete_before_job(request);
}

host::MpiGroup describe_group(const void* communicator) {
  MPI_Comm comm = communicator != nullptr ? *static_cast<const MPI_Comm*>(communicator) : MPI_COMM_WORLD;
  return {identity_of(comm), rank_in(comm), size_of(comm)};
}

/// tilepod has given the cause, and MPI's own words would blame a call of MPI_Abort that the program never made.
void abort_quietly(int status) {
#ifdef OPEN_MPI
  PMIx_Abort(status, "", nullptr, 0);
#else
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  PMPI_Abort(MPI_COMM_WORLD, status);
#endif
}

/// As far as the launcher has told. With no launcher there is one rank.
bool is_on_one_host() {
  const auto value_of = [](const char* name) {
    return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  if (!value_of("OMPI_COMM_WORLD_SIZE").empty())
    return value_of("OMPI_COMM_WORLD_SIZE") == value_of("OMPI_COMM_WORLD_LOCAL_SIZE");
  return value_of("PMI_SIZE") == value_of("MPI_LOCALNRANKS") && value_of("PMIX_RANK").empty() &&
         value_of("PMI_PORT").empty();
}

/// UCX would listen on every address, although ranks on one host need only shared memory. Each also takes over 4 MiB of
/// /dev/shm, and containers have 64 MiB; System V segments serve as well.
[[maybe_unused]] int initialise_with_chosen_transports(const std::function<int()>& initialise) {
  constexpr std::uintmax_t kRoomForAnyJob = std::uintmax_t{2} << 30;
  std::error_code is_missing;
  const bool has_room = std::filesystem::space("/dev/shm", is_missing).available >= kRoomForAnyJob && !is_missing;
  if (std::getenv("UCX_TLS") != nullptr || (has_room && !is_on_one_host())) return initialise();
  setenv("UCX_TLS", !is_on_one_host() ? "^posix" : has_room ? "self,sm" : "self,sysv,cma", 1);
  const int result = initialise();
  unsetenv("UCX_TLS");
  return result;
}

int start(const std::function<int()>& initialise) {
  const int result = host::initialise_mpi([&] {
#ifdef OPEN_MPI
    setenv("OMPI_MCA_shmem", "sysv", 0);  // such segments go with their processes, unlike files in /dev/shm
    if (is_on_one_host()) setenv("OMPI_MCA_btl", "self,vader", 0);  // TCP would listen on every address
    return initialise();
#else
    bridge_to_open_mpi_launcher();
    return initialise_with_chosen_transports(initialise);
#endif
  });
  if (result != MPI_SUCCESS) return result;
#ifndef OPEN_MPI
  // MPICH has turned buffering off, so the ranks' lines would run into each other.
  std::setvbuf(stdout, new char[BUFSIZ], _IOLBF, BUFSIZ);
#endif
  host::enter_mpi_world({rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD), gather_before_job, abort_quietly},
                        describe_group);
  return result;
}

bool has_finalised = false;

/// Over TCP, MPICH 4.0 often hangs as it closes its connections: one rank waits for another that has gone on to a
/// barrier in which it no longer answers. So only the launcher is told, and the connections close with the process.
int finalise() {
  has_finalised = true;
#ifndef OPEN_MPI
  const bool may_use_tcp = host::spans_hosts() || std::getenv("UCX_TLS") != nullptr;
  if (may_use_tcp && sign_off_from_launcher()) return MPI_SUCCESS;
#endif
  return PMPI_Finalize();
}

/// Some programs hard-code MPICH's handles, and first use one to ask for their rank or the world's size.
void check_abi([[maybe_unused]] const MpiCall& call, [[maybe_unused]] MPI_Comm comm) {
#ifdef OPEN_MPI
  constexpr std::uint32_t kWorldOfMpich = 0x44000000;
  if (static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(comm)) == kWorldOfMpich) {
    call.refuse(
        "the program passes MPICH's handles, but has loaded Open MPI; `tilepod env` sets MPI_LIB_PATH to MPICH");
  }
#endif
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPI_Init(int* argc, char*** argv) {
  return start([&] { return PMPI_Init(argc, argv); });
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return start([&] { return PMPI_Init_thread(argc, argv, required, provided); });
}

int MPI_Finalize() {
  TILEPOD_MPI_CALL(call);
  return host::finalise_mpi([&call] { meet(call, MPI_COMM_WORLD); }, finalise);
}

int MPI_Finalized(int* is_finalised) {
  const int result = PMPI_Finalized(is_finalised);
  *is_finalised |= has_finalised ? 1 : 0;
  return result;
}

int MPI_Abort(MPI_Comm /*comm*/, int code) {
  TILEPOD_MPI_CALL(call);
  call.abort(code);
}

double MPI_Wtime() {
  std::int64_t nanoseconds = 0;
  if (!host::tilepod_read_modelled_clock(__builtin_return_address(0), &nanoseconds)) return PMPI_Wtime();
  return static_cast<double>(nanoseconds) / 1e9;
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  TILEPOD_MPI_CALL(call);
  check_abi(call, comm);
  return PMPI_Comm_rank(comm, rank);
}

int MPI_Comm_size(MPI_Comm comm, int* size) {
  TILEPOD_MPI_CALL(call);
  check_abi(call, comm);
  return PMPI_Comm_size(comm, size);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) {
  TILEPOD_MPI_CALL(call);
  meet(call, comm);
  return PMPI_Comm_dup(comm, made);
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {
  TILEPOD_MPI_CALL(call);
  meet(call, comm);
  return PMPI_Comm_create(comm, group, made);
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* made) {
  TILEPOD_MPI_CALL(call);
  meet(call, comm);
  return PMPI_Comm_split(comm, colour, key, made);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  TILEPOD_MPI_CALL(call);
  meet(call, comm);
  return PMPI_Comm_split_type(comm, type, key, info, made);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::mpi
