#include "supervise/waiter_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "report/source_lines.hpp"

namespace tilepod::supervise {
namespace {

using namespace std::chrono_literals;
using fabric::Presence;

constexpr auto kAnswerPatience = 1s;

std::string own_list(runtime::Scheduler& scheduler) {
  std::vector<runtime::Listing> listings = scheduler.list_actors();
  // Blocks first, since the hosts and streams mostly wait for them.
  std::ranges::sort(listings, {}, [](const runtime::Listing& listing) {
    return std::tuple(listing.rank, -static_cast<int>(listing.actor.kind), listing.name.size(), listing.name);
  });
  std::string text;
  std::set<const void*> launches;
  for (const runtime::Listing& listing : listings) {
    const std::string place = listing.site != nullptr ? ", " + report::line_of_call(listing.site) : "";
    text += fmt::format("  rank {}, {}{}: {}\n", listing.rank, listing.name, place, listing.activity);
    if (listing.script_site != nullptr && launches.insert(listing.script_site).second)
      text += fmt::format("    launched from {}\n", report::line_of_call(listing.script_site));
  }
  return text;
}

}  // namespace

void answer_list_request(runtime::Scheduler& scheduler) {
  const std::uint32_t request = scheduler.job()->list_requests;
  if (scheduler.member().listed_for == request) return;
  scheduler.job()->waiter_lists[scheduler.slot()].assign(own_list(scheduler));
  scheduler.member().listed_for = request;
}

std::string list_job(runtime::Scheduler& scheduler) {
  const fabric::Job& job = scheduler.job();
  const std::uint32_t request = ++job->list_requests;
  job->watchdog_bell.ring();
  answer_list_request(scheduler);
  const auto is_late = [request](const fabric::Member& member) {
    return member.presence == Presence::Live && member.listed_for < request;
  };
  const auto deadline = fabric::Clock::now() + kAnswerPatience;
  while (std::ranges::any_of(job.members(), is_late) && fabric::Clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }

  std::multimap<int, std::string> parts;
  for (int slot = 0; slot < job->slots_used; ++slot) {
    const fabric::Member& member = job->members[slot];
    std::string part = job->waiter_lists[slot].str();
    if (member.presence == Presence::Exited) {
      part = fmt::format("  rank {} has exited\n", member.rank);
    } else if (member.presence == Presence::Vanished) {
      part = fmt::format("  rank {} (process {}) crashed or was killed\n", member.rank, member.process);
    } else if (is_late(member)) {
      part = fmt::format("  rank {} (process {}) does not answer\n", member.rank, member.process);
    } else if (!member.hosts_wait && part.find(", host") == std::string::npos) {
      part += fmt::format("  rank {}, host: is in the program's own code\n", member.rank);
    }
    parts.emplace(member.rank, std::move(part));
  }
  std::string text;
  for (const auto& [rank, part] : parts) text += part;
  return text;
}

}  // namespace tilepod::supervise
