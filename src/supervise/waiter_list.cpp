#include "supervise/waiter_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "report/source_lines.hpp"
#include "supervise/waiter_groups.hpp"

namespace tilepod::supervise {
namespace {

using namespace std::chrono_literals;
using fabric::Presence;

constexpr auto kAnswerPatience = 1s;
constexpr char kEndOfField = '\x1f';

std::string own_list(runtime::Scheduler& scheduler) {
  std::vector<runtime::Listing> listings = scheduler.list_actors();
  // Blocks first, since the hosts and streams mostly wait for them.
  std::ranges::sort(listings, {}, [](const runtime::Listing& listing) {
    return std::tuple(listing.rank, -static_cast<int>(listing.actor.kind), listing.name.size(), listing.name);
  });
  const auto line_of = [](const void* site) { return site != nullptr ? report::line_of_call(site) : ""; };
  std::string text;
  for (const runtime::Listing& listing : listings) {
    for (const std::string& field : {std::to_string(listing.rank), listing.name, line_of(listing.site),
                                     listing.activity, line_of(listing.script_site)})
      text += field + kEndOfField;
  }
  return text;
}

void read_list(const std::string& text, std::vector<Waiter>& waiters) {
  std::istringstream fields(text);
  Waiter waiter{};
  const auto read = [&fields](std::string& field) { return bool(std::getline(fields, field, kEndOfField)); };
  for (std::string rank;
       read(rank) && read(waiter.name) && read(waiter.place) && read(waiter.activity) && read(waiter.launch);) {
    waiter.rank = std::stoi(rank);
    waiters.push_back(waiter);
  }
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

  std::vector<Waiter> waiters;
  for (int slot = 0; slot < job->slots_used; ++slot) {
    const fabric::Member& member = job->members[slot];
    if (member.presence == Presence::Exited) {
      waiters.push_back({member.rank, "", "", "has exited", ""});
    } else if (member.presence == Presence::Vanished || is_late(member)) {
      const char* state = member.presence == Presence::Vanished ? "crashed or was killed" : "does not answer";
      waiters.push_back({member.rank, "", "", fmt::format("(process {}) {}", member.process, state), ""});
    } else {
      const auto first = std::ssize(waiters);
      read_list(job->waiter_lists[slot].str(), waiters);
      if (!member.hosts_wait && std::ranges::count(waiters.begin() + first, waiters.end(), "host", &Waiter::name) == 0)
        waiters.push_back({member.rank, "host", "", "is in the program's own code", ""});
    }
  }
  return text_of(std::move(waiters));
}

}  // namespace tilepod::supervise
