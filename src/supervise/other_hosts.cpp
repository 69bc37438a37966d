#include "supervise/other_hosts.hpp"

#include <fmt/format.h>

#include <thread>

#include "runtime/pod.hpp"
#include "supervise/stop.hpp"
#include "supervise/waiter_list.hpp"

namespace tilepod::supervise {
namespace {

using namespace std::chrono_literals;
using fabric::Clock;
using fabric::Topic;

constexpr auto kBeat = 500ms;
/// Beyond each host's own patience, so that every host has been heard from twice since the last one got stuck.
constexpr auto kStuckTogether = 4 * kBeat;

std::atomic<OtherHosts*> others_of_pod = nullptr;

}  // namespace

OtherHosts* other_hosts() { return others_of_pod; }

void set_other_hosts(OtherHosts* others) {
  others_of_pod = others;
  runtime::Pod::get().set_network(others != nullptr ? &others->network() : nullptr);
}

OtherHosts::OtherHosts(runtime::Scheduler& scheduler, int own, std::vector<int> leaders, fabric::JobKey key,
                       bool is_tcp, SeatListener on_seat)
    : scheduler_(scheduler),
      own_(own),
      leaders_(std::move(leaders)),
      on_seat_(on_seat),
      network_({own, key, is_tcp, std::ranges::max(leaders_) > 0,
                [&scheduler]() -> const fabric::Job& { return scheduler.job(); }, [&scheduler] { scheduler.poke(); },
                std::bind_front(&OtherHosts::on_notice, this), std::bind_front(&OtherHosts::on_loss, this),
                [own, has_warned = false]() mutable {
                  if (std::exchange(has_warned, true)) return;
                  runtime::print_to_stderr(
                      fmt::format("tilepod: warning: rank {} refuses a message that lacks the job's key\n", own));
                },
                scheduler.has_spare_cpus()}),
      has_gone_(leaders_.size()) {}

void OtherHosts::start(std::vector<std::string> addresses) {
  network_.introduce(std::move(addresses));
  for (const int leader : leaders_) hosts_[leader].heard_at = Clock::now();
  // A connection tells at once of a rank that dies.
  for (int peer = 0; peer < network_.peers(); ++peer) {
    if (peer != own_ && (own_ == 0 || peer == 0)) network_.tell(peer, Topic::Heartbeat);
  }
  scheduler_.start_thread("tilepod-network", [this] {
    const std::lock_guard guard(serving_);
    while (!is_closed_) network_.serve(kBeat);
    network_.serve(0ms);  // for the last notices
  });
}

std::optional<std::string> OtherHosts::beat(std::uint64_t stuck_epoch) {
  if (leaders_[own_] != own_ || Clock::now() < next_beat_ || is_dismissed_) return {};
  next_beat_ = Clock::now() + kBeat;
  if (std::exchange(listed_epoch_, stuck_epoch) != stuck_epoch)
    own_waiters_ = stuck_epoch != 0 ? list_job(scheduler_) : "";

  std::unique_lock lock(mutex_);
  std::string waiters;
  bool are_all_stuck = own_ == 0 && std::ranges::count(has_gone_, false) > 0;
  for (const auto& [leader, host] : hosts_) {
    network_.tell(leader, Topic::Heartbeat, leader == 0 ? own_waiters_ : "");
    if (!has_gone_[leader] && host.heard_at < Clock::now() - fabric::Network::kPatience) {
      lock.unlock();
      on_loss(leader, fmt::format("its host has been silent for {} s", fabric::Network::kPatience.count()), false);
      return {};
    }
    are_all_stuck =
        are_all_stuck && host.stuck_since < host.heard_at - kStuckTogether && host.heard_at > Clock::now() - 2 * kBeat;
    waiters += host.waiters;
  }
  return are_all_stuck ? std::optional(waiters) : std::nullopt;
}

void OtherHosts::announce_stop(int status) {
  for (const auto& [leader, host] : hosts_) {
    if (leader != leaders_[own_]) network_.tell(leader, Topic::Stop, std::to_string(status));
  }
}

void OtherHosts::leave(bool waits) {
  is_finalised_ = true;
  network_.tell(0, Topic::Goodbye);
  while (waits && !is_dismissed_) std::this_thread::sleep_for(1ms);
}

void OtherHosts::close() {
  is_closed_ = true;
  runtime::Pod::get().set_network(nullptr);
  network_.tell(own_, Topic::Heartbeat);  // to end the thread's sleep
  const std::lock_guard guard(serving_);
}

void OtherHosts::on_notice(int peer, Topic topic, std::string_view text) {
  if (topic == Topic::Seat) {
    on_seat_(peer, text);
    scheduler_.poke();
  } else if (topic == Topic::Refusal) {
    stop_for(fmt::format("rank {} refuses an access of rank {}: {}", peer, own_, text));
  } else if (topic == Topic::Stop) {
    if (scheduler_.job().claim_stop())
      scheduler_.job().stop(static_cast<fabric::ExitStatus>(std::atoi(std::string(text).c_str())), {});
  } else if (topic == Topic::Goodbye) {
    note_gone(peer);
  } else if (const auto found = hosts_.find(peer); found != hosts_.end()) {
    const std::lock_guard guard(mutex_);
    Host& host = found->second;
    host.heard_at = Clock::now();
    if (text != host.waiters) host.stuck_since = text.empty() ? fabric::kNever : host.heard_at;
    host.waiters = text;
  }
}

void OtherHosts::note_gone(int peer) {
  const std::lock_guard guard(mutex_);
  has_gone_[peer] = true;
  if (own_ != 0 ? peer != 0 : std::ranges::count(has_gone_, false) > 0) return;
  for (int other = 1; own_ == 0 && other < network_.peers(); ++other) network_.tell(other, Topic::Goodbye);
  is_dismissed_ = true;
}

void OtherHosts::on_loss(int peer, const std::string& cause, bool is_awaited) {
  if (is_finalised_ && !is_awaited) return note_gone(peer);
  stop_for(fmt::format("rank {} has crashed, was killed or cannot be reached from rank {} ({})", peer, own_, cause));
}

/// On a thread of its own, since the network's must go on to tell the others.
void OtherHosts::stop_for(const std::string& cause) {
  if (is_stopping_.exchange(true)) return;
  scheduler_.start_thread("tilepod-stop", [&job = scheduler_.job(), cause] {
    if (job->launcher_stops_ranks) std::this_thread::sleep_for(kBeat);  // the lost rank's keeper knows the cause
    if (job->first_failed_rank_plus_one != 0 || !job.claim_stop()) return;
    finish_stop(fabric::kProgramFailed, fmt::format("tilepod: {}; the job is stopped\n", cause));
  });
}

}  // namespace tilepod::supervise
