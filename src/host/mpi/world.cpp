// MPI's start and end, as the runtime sees them.
#include "host/call.hpp"
#include "host/mpi/call.hpp"
#include "supervise/other_hosts.hpp"
#include "supervise/stop.hpp"

namespace tilepod::host {
namespace {

std::atomic<DescribeMpiGroup> group_describer = nullptr;

/// Each process would take itself for the whole world, and most programs would then pass.
void refuse_foreign_launcher(const World& world) {
  const runtime::Settings& settings = runtime::Pod::get().settings();
  if (world.size > 1 || settings.world_size == 1) return;
  const std::string message = fmt::format(
      "tilepod: the launcher has started {0} ranks, but it is not the launcher of the program's MPI; use "
      "`tilepod run -n {0}` on the program itself, or mpirun.openmpi for a program built on Open MPI\n",
      settings.world_size);
  runtime::stop_job(fabric::kBadUsage, settings.job || settings.rank == 0 ? message : "");
}

}  // namespace

int initialise_mpi(const std::function<int()>& initialise) {
  runtime::Pod& pod = runtime::Pod::get();
  pod.scheduler().job()->has_entered_mpi[pod.settings().rank % fabric::kMaxMembers] = true;
  int result = 0;
  start_library([&] { result = initialise(); });
  return result;
}

void enter_mpi_world(const World& world, DescribeMpiGroup describe) {
  refuse_foreign_launcher(world);
  enter_world(world);
  runtime::Pod::get().scheduler().member().mpi_meetings = 1;
  group_describer = describe;
}

DescribeMpiGroup mpi_group_describer() { return group_describer; }

int finalise_mpi(const std::function<void()>& meet, int (*finalise)()) {
  runtime::Pod& pod = runtime::Pod::get();
  meet();
  if (supervise::other_hosts() != nullptr) {
    supervise::other_hosts()->note_finalised();
    meet();  // no rank may end before all expect it
  }
  supervise::set_abort_function(nullptr);
  group_describer = nullptr;
  const int result = finalise();
  pod.scheduler().forget_ended_threads();
  return result;
}

}  // namespace tilepod::host
