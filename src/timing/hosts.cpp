#include "timing/hosts.hpp"

#include <cmath>

namespace tilepod::timing {

using events::ActorId;
using events::ActorKind;

Hosts::Clock& Hosts::clock(ActorId actor) {
  const auto [entry, is_new] = clocks_.try_emplace(actor);
  if (is_new && actor.kind == ActorKind::Host) {
    // A thread has the first id of its process until it chooses a device.
    const auto first = clocks_.find({actor.rank, 0, ActorKind::Host, 0});
    entry->second.now =
        std::max({program_start_, process_clocks_[actor.rank], first != clocks_.end() ? first->second.now : 0});
  }
  return entry->second;
}

double Hosts::latest_host_of(int rank) const {
  const auto ended = ended_hosts_.find(rank);
  double latest = ended != ended_hosts_.end() ? ended->second : 0;
  for (const auto& [actor, own] : clocks_) {
    if (actor.kind == ActorKind::Host && actor.rank == rank) latest = std::max(latest, own.now);
  }
  return latest;
}

void Hosts::note_idle() {
  if (!std::exchange(has_news_, false)) return;
  for (const auto& [rank, now] : ended_hosts_) process_clocks_[rank] = std::max(process_clocks_[rank], now);
  for (const auto& [actor, own] : clocks_) {
    if (actor.kind == ActorKind::Host) process_clocks_[actor.rank] = std::max(process_clocks_[actor.rank], own.now);
  }
}

void Hosts::restart() {
  for (const auto& [actor, own] : clocks_) program_start_ = std::max(program_start_, own.now);
  program_start_ = std::max(program_start_, latest_end_);
  clocks_.clear();
  ended_hosts_.clear();
  messages_.clear();
}

void Hosts::forget(ActorId actor) {
  const auto ended = clocks_.extract(actor);
  if (ended.empty()) return;
  latest_end_ = std::max(latest_end_, ended.mapped().now);
  if (actor.kind == ActorKind::Host) ended_hosts_[actor.rank] = std::max(ended_hosts_[actor.rank], ended.mapped().now);
}

double Hosts::turn_of(ActorId actor) {
  const Clock& own = clock(actor);
  return own.is_in_task || own.queued.empty() ? own.now : std::max(own.now, own.queued.front().ready);
}

void Hosts::hold_stream(ActorId stream, double until) { clock(stream).now = std::max(clock(stream).now, until); }

void Hosts::take_task(const chip::Speeds& speeds, Clock& own, const events::Task& task, bool is_host) {
  Clock& stream = clock(task.stream);
  switch (task.phase) {
    case events::TaskPhase::Queued: {
      const std::string& call = names_.sites()[own.site].instruction;
      own.now += call == "launch" ? speeds.launch_call : speeds.host_call;
      if (call == "aclrtRecordEvent") note_clock_read(own);
      if (call == "launch") ++own.launches;
      const bool is_first = call == "launch" && own.seen_launches.insert(own.site).second;
      if (is_first && own.has_read_clock) own.first_launches.push_back(own.site);
      return stream.queued.push_back({own.now + speeds.launch_latency, own.site});
    }
    case events::TaskPhase::Started:
      if (stream.queued.empty()) return;
      stream.task = stream.queued.front();
      stream.queued.pop_front();
      stream.is_in_task = true;
      stream.site = stream.task.site;
      stream.copied_bytes = 0;
      stream.now = std::max(stream.now, stream.task.ready);
      return;
    case events::TaskPhase::Finished:
      stream.is_in_task = false;
      return stream.finished.push_back(stream.now);
    case events::TaskPhase::Awaited: {
      const double finished = stream.finished[std::min<std::size_t>(task.number, stream.finished.size() - 1)];
      own.now =
          is_host ? std::max(own.now + speeds.host_call, finished + speeds.sync_latency) : std::max(own.now, finished);
    }
  }
}

/// Only the sides that lie on a device are reported: one for a copy to or from the host, and two for one within.
void Hosts::take_copy(const chip::Speeds& speeds, Clock& own, const events::Access& access) {
  const std::uint32_t buffer = names_.buffer(access.buffer);
  const std::string& call = names_.sites()[own.site].instruction;
  const bool is_fill = call.find("Memset") != std::string::npos;
  if (buffer == 0 || (!is_fill && call.find("Memcpy") == std::string::npos)) return;
  const auto bytes = static_cast<double>(access.runs * access.run_bytes);
  if (access.use == events::Use::Read) {
    own.copied_bytes = bytes;
  } else {
    written_.push_back({buffer, access.offset, (access.runs - 1) * access.pitch + access.run_bytes});
  }
  if (access.use != events::Use::Read && own.copied_bytes > 0) {
    own.now += 2 * bytes / speeds.hbm_bandwidth - bytes / speeds.host_copy_bandwidth;
  } else {
    own.now += speeds.host_call + bytes / (is_fill ? speeds.hbm_bandwidth : speeds.host_copy_bandwidth);
  }
}

void Hosts::note_clock_read(Clock& own) {
  timed_first_launches_.insert(own.first_launches.begin(), own.first_launches.end());
  own.first_launches.clear();
  own.has_read_clock = true;
}

void Hosts::take(const chip::Speeds& speeds, ActorId actor, const events::Event& event) {
  // A loop that waits for the clock would never end if reads were free.
  constexpr double kFirstRead = 20;
  constexpr double kGrowth = 1.05;
  constexpr int kMostSteps = 300;

  Clock& own = clock(actor);
  const double before = own.now;
  has_news_ = true;
  if (const auto* call = std::get_if<events::Call>(&event)) {
    own.site = names_.host_call(call->site, call->name.data());
    own.copied_bytes = 0;
    const std::string_view name = call->name.data();
    if (name.find("Query") != name.npos) own.now += speeds.host_call;
    // Whoever sets up between two clock reads is not timing a kernel.
    if (name.find("Malloc") != name.npos || name.find("Memcpy") != name.npos) {
      own.has_read_clock = false;
      own.first_launches.clear();
    }
  } else if (const auto* task = std::get_if<events::Task>(&event)) {
    take_task(speeds, own, *task, actor.kind == ActorKind::Host);
  } else if (const auto* access = std::get_if<events::Access>(&event)) {
    take_copy(speeds, own, *access);
  } else if (const auto* message = std::get_if<events::Message>(&event)) {
    double& sent = messages_[message->key];
    message->is_send ? sent = std::max(sent, own.now) : own.now = std::max(own.now, sent + speeds.host_call);
  } else if (const auto* work = std::get_if<events::Operator>(&event)) {
    operators_.take(*work, actor.rank, own.site, own.launches);
  } else if (const auto* sleep = std::get_if<events::Sleep>(&event)) {
    own.now += static_cast<double>(sleep->nanoseconds);
  } else if (const auto* read = std::get_if<events::ClockRead>(&event);
             read != nullptr && actor.kind == ActorKind::Host) {
    if (read->follows_other_hosts) own.now = latest_host_of(actor.rank);
    own.now += kFirstRead * std::pow(kGrowth, std::min(own.idle_reads++, kMostSteps));
    return note_clock_read(own);
  }
  if (own.now != before) own.idle_reads = 0;
}

}  // namespace tilepod::timing
