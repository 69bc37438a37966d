#include "host/group/world.hpp"

#include <algorithm>
#include <random>

#include "host/call.hpp"
#include "host/group/meeting.hpp"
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
std::vector<Value> gathered(const World& world, const Value& own) {
  std::vector<Value> all(world.size);
  world.gather(&own, sizeof own, all.data());
  return all;
}

std::vector<std::string> gathered_texts(const World& world, std::string own) {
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

void join_own_host(const World& world, const fabric::SharedName& job, int leader, int ranks_on_host) {
  runtime::Scheduler& scheduler = runtime::Pod::get().scheduler();
  try {
    scheduler.join(job, ranks_on_host);
  } catch (const std::exception& error) {
    runtime::exit_alone(fabric::kProgramFailed, fmt::format("cannot reach rank {}: {}", leader, error.what()));
  }
  gathered(world, 0);  // the leader's page can be opened only while it lives
  if (ranks_on_host < world.size) scheduler.job()->world_size = ranks_on_host;
}

}  // namespace

void start_library(const std::function<void()>& start) {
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

void enter_world(const World& world) {
  runtime::Pod& pod = runtime::Pod::get();
  runtime::Scheduler& scheduler = pod.scheduler();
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

}  // namespace tilepod::host
