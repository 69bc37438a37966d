#include "host/group/meeting.hpp"

#include "runtime/pod.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::host {
namespace {

struct SeatNews {
  std::uint64_t meeting;
  std::uint32_t rank;
  std::uint64_t exchanges;
  std::uint64_t barriers;
  std::array<Offer, 2> offers;
};

}  // namespace

MeetingPlace open_meeting(const fabric::SharedName& name) {
  const auto page = std::make_shared<fabric::Shared<Meeting>>(name);
  return {{page, &**page}, name.inode, false};
}

/// News may come before this process has joined, or although it never will.
MeetingPlace copy_of_meeting(std::uint64_t id) {
  static std::mutex mutex;
  static auto& copies = *new std::map<std::uint64_t, std::shared_ptr<Meeting>>;
  const std::lock_guard guard(mutex);
  std::shared_ptr<Meeting>& copy = copies[id];
  if (!copy) copy = std::make_shared<Meeting>();
  return {copy, id, true};
}

void publish_seat(const MeetingPlace& place, std::uint32_t rank) {
  runtime::Pod& pod = runtime::Pod::get();
  pod.scheduler().job().wake_all();
  if (!place.is_copy) return;
  fabric::Network& network = supervise::other_hosts()->network();
  Meeting& meeting = *place.meeting;
  Meeting::Seat& seat = meeting.seats[rank];
  seat.process = network.options().own;
  const SeatNews news{place.id, rank, seat.exchanges, seat.barriers, seat.offers};
  // Until the first exchange is over, any process may turn out to be a member.
  std::set<int> processes;
  for (int process = 0; news.exchanges <= 1 && process < network.peers(); ++process) processes.insert(process);
  for (std::uint32_t peer = 0; peer < meeting.ranks; ++peer) processes.insert(meeting.seats[peer].process);
  processes.erase(seat.process);
  for (const int process : processes)
    network.tell(process, fabric::Topic::Seat, {reinterpret_cast<const char*>(&news), sizeof news});
}

void receive_seat(int process, std::string_view text) {
  SeatNews news{};
  text.copy(reinterpret_cast<char*>(&news), sizeof news);
  Meeting::Seat& seat = copy_of_meeting(news.meeting).meeting->seats[news.rank % fabric::kMaxRanksInCommunicator];
  seat.is_taken = true;
  seat.process = process;
  for (std::uint64_t count = seat.exchanges + 1; count <= news.exchanges; seat.exchanges = count++)
    seat.offers[count % 2] = news.offers[count % 2];
  seat.barriers = std::max(seat.barriers.load(), news.barriers);
}

}  // namespace tilepod::host
