// Makes MPI's ranks one job: by a shared page on each host, and by the network between hosts.
#include <algorithm>
#include <random>

#include "host/call.hpp"
#include "host/hccl/meeting.hpp"
#include "host/mpi/call.hpp"
#include "runtime/thread_census.hpp"
#include "supervise/other_hosts.hpp"
#include "supervise/stop.hpp"

namespace tilepod::host {
namespace {

struct Introduction {
  std::size_t host;
  fabric::SharedName job;
  fabric::JobKey key;
  bool wants_tcp;
  bool has_lost_observer;
};

template <typename Value>
std::vector<Value> gathered(const MpiWorld& world, const Value& own) {
  std::vector<Value> all(world.size);
  world.gather(&own, sizeof own, all.data());
  return all;
}

std::vector<std::string> gathered_texts(const MpiWorld& world, std::string own) {
  const std::size_t room = std::ranges::max(gathered(world, own.size()));
  own.resize(room);
  std::string all(room * world.size, '\0');
  world.gather(own.data(), static_cast<int>(room), all.data());
  std::vector<std::string> texts(world.size);
  for (int rank = 0; rank < world.size; ++rank) texts[rank] = all.substr(rank * room, room);
  return texts;
}

fabric::JobKey random_key() {
  std::random_device source;
  std::uniform_int_distribution<std::uint64_t> draw;
  return {draw(source), draw(source)};
}

/// Its threads never launch kernels.
template <typename Start>
void start_library(Start start) {
  const std::set<pid_t> before = runtime::threads_of_process();
  try {
    start();
  } catch (const std::runtime_error& error) {
    runtime::exit_alone(fabric::kBadUsage, error.what());
  }
  std::set<pid_t> started = runtime::threads_of_process();
  std::erase_if(started, [&before](pid_t thread) { return before.contains(thread); });
  runtime::Pod::get().scheduler().ignore_threads(started);
}

/// Each process would take itself for the whole world, and most programs would then pass.
void refuse_foreign_launcher(const MpiWorld& world) {
  const runtime::Settings& settings = runtime::Pod::get().settings();
  if (world.size > 1 || settings.world_size == 1) return;
  const std::string message = fmt::format(
      "tilepod: the launcher has started {0} ranks, but it is not the launcher of the program's MPI; use "
      "`tilepod run -n {0}` on the program itself, or mpirun.openmpi for a program built on Open MPI\n",
      settings.world_size);
  runtime::stop_job(fabric::kBadUsage, settings.job || settings.rank == 0 ? message : "");
}

void join_own_host(const MpiWorld& world, const fabric::SharedName& job, int leader, int ranks_on_host) {
  runtime::Scheduler& scheduler = runtime::Pod::get().scheduler();
  try {
    scheduler.join(job, ranks_on_host);
  } catch (const std::exception& error) {
    runtime::exit_alone(fabric::kProgramFailed, fmt::format("cannot reach rank {}: {}", leader, error.what()));
  }
  world.barrier();  // the leader's page can be opened only while it lives
  if (ranks_on_host < world.size) scheduler.job()->world_size = ranks_on_host;
}

}  // namespace

int initialise_mpi(const std::function<int()>& initialise) {
  runtime::Pod& pod = runtime::Pod::get();
  pod.scheduler().job()->has_entered_mpi[pod.settings().rank % fabric::kMaxMembers] = true;
  int result = 0;
  start_library([&] { result = initialise(); });
  return result;
}

void enter_mpi_world(const MpiWorld& world) {
  runtime::Pod& pod = runtime::Pod::get();
  runtime::Scheduler& scheduler = pod.scheduler();
  refuse_foreign_launcher(world);
  const std::vector<Introduction> all =
      gathered(world, Introduction{std::hash<std::string>()(fabric::host_identity()), scheduler.job().name(),
                                   random_key(), pod.settings().wants_tcp, pod.settings().has_lost_observer});
  std::vector<int> leaders(world.size);
  for (int rank = 0; rank < world.size; ++rank)
    leaders[rank] = static_cast<int>(std::ranges::find(all, all[rank].host, &Introduction::host) - all.begin());
  const int leader = leaders[world.rank];
  join_own_host(world, all[leader].job, leader, static_cast<int>(std::ranges::count(leaders, leader)));
  supervise::set_abort_function(world.abort);

  const bool is_tcp = world.size > 1 && std::ranges::any_of(all, &Introduction::wants_tcp);
  if (std::ranges::any_of(all, &Introduction::has_lost_observer) || (is_tcp && scheduler.job()->is_observed)) {
    scheduler.job()->worst_status = fabric::kBadUsage;
    if (leader != 0) supervise::follow_stop(fabric::kBadUsage);  // rank 0's host says why
    runtime::stop_job(fabric::kBadUsage, fmt::format("tilepod: {}\n", fabric::kWhyNotObserved));
  }
  if (!is_tcp && std::ranges::max(leaders) == 0) return;
  scheduler.job()->is_networked = true;
  supervise::OtherHosts* others = nullptr;  // never destroyed, like the pod
  start_library(
      [&] { others = new supervise::OtherHosts(scheduler, world.rank, leaders, all[0].key, is_tcp, receive_seat); });
  others->start(gathered_texts(world, others->network().address()));
  supervise::set_other_hosts(others);
}

bool spans_hosts() {
  const supervise::OtherHosts* others = supervise::other_hosts();
  return others != nullptr && others->spans_hosts();
}

int finalise_mpi(const std::function<void()>& meet, int (*finalise)()) {
  runtime::Pod& pod = runtime::Pod::get();
  meet();
  if (supervise::other_hosts() != nullptr) {
    supervise::other_hosts()->note_finalised();
    meet();  // no rank may end before all expect it
  }
  supervise::set_abort_function(nullptr);
  const int result = finalise();
  pod.scheduler().forget_ended_threads();
  return result;
}

}  // namespace tilepod::host
