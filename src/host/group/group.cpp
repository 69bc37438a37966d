#include "host/group/group.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "events/mix.hpp"
#include "host/acl/allocations.hpp"
#include "runtime/supervision.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::host {

Group::Group(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device, Terms terms)
    : place_(std::move(place)),
      meeting_(place_.meeting.get()),
      rank_(rank),
      ranks_(ranks),
      device_(device),
      terms_(std::move(terms)) {
  if (ranks < 1 || ranks > fabric::kMaxRanksInCommunicator) {
    throw CallError(terms_.code_for_bad_argument, "a communicator has 1 to {} ranks, not {}",
                    fabric::kMaxRanksInCommunicator, ranks);
  }
  if (rank >= ranks) throw CallError(terms_.code_for_bad_argument, "there is no rank {} among {} ranks", rank, ranks);
  if (std::uint32_t agreed = 0; !meeting_->ranks.compare_exchange_strong(agreed, ranks) && agreed != ranks) {
    throw CallError(terms_.code_for_bad_argument, "rank {} asks for {} ranks, but another has asked for {}", rank,
                    ranks, agreed);
  }
  if (meeting_->seats[rank].is_taken.exchange(true)) {
    throw CallError(terms_.code_for_bad_argument, "rank {} has joined with {} before", rank, terms_.invitation);
  }
}

bool Group::has_no_strangers() const {
  const fabric::Job& job = device_.pod().scheduler().job();
  return job->is_networked || job->world_size >= static_cast<int>(ranks_);
}

Offer Group::offer_of(void* place) const {
  fabric::Memory& memory = device_.pod().memory();
  fabric::Buffer* buffer = memory.find(place);
  return buffer != nullptr ? Offer{memory.share(*buffer), buffer->control->id, buffer->bytes, buffer->offset_of(place)}
                           : Offer{};
}

bool Group::shares_memory_with(std::uint32_t peer) const {
  if (!place_.is_copy) return true;
  const int process = meeting_->seats[peer].process;
  return process == meeting_->seats[rank_].process || supervise::other_hosts()->shares_memory_with(process);
}

fabric::Buffer& Group::map_peer(const Call& call, std::uint32_t peer, const Offer& offer,
                                const fabric::Buffer& own) const {
  runtime::Pod& pod = device_.pod();
  const fabric::Memory::Request request{offer.bytes, own.kind, static_cast<int>(peer), call.site()};
  if (shares_memory_with(peer)) return pod.memory().map_peer(request, offer.name);
  const auto let_go = [&network = supervise::other_hosts()->network()](const fabric::RemoteOwner* owner) {
    network.tell(owner->process, fabric::Topic::LetGo, std::to_string(owner->window));
    delete owner;
  };
  return pod.memory().reserve_remote(request,
                                     {new fabric::RemoteOwner{meeting_->seats[peer].process, offer.window}, let_go});
}

std::vector<SharedPlace> Group::share(const Call& call, void* place, const Patience& patience) {
  const std::vector<Offer> offers = exchange(call, offer_of(place), patience);
  if (const auto failed = std::ranges::find(offers, 0U, &Offer::bytes); failed != offers.end()) {
    throw CallError(terms_.code_for_bad_argument, "rank {} has no buffer to share", failed - offers.begin());
  }
  fabric::Buffer& own = *device_.pod().memory().find(place);
  std::vector<SharedPlace> places;
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) {
    fabric::Buffer& buffer = peer == rank_ ? own : map_peer(call, peer, offers[peer], own);
    buffer.is_heap = own.is_heap;
    if (buffer.remote) supervise::other_hosts()->network().windows().expose(own);
    places.push_back({&buffer, buffer.data + offers[peer].offset});
  }
  exchange(call, {});  // a buffer can be mapped only while its owner holds it
  return places;
}

std::vector<Offer> Group::exchange(const Call& call, const Offer& own, const Patience& patience) {
  constexpr Counter kCounter = &Meeting::Seat::exchanges;
  Meeting::Seat& seat = meeting_->seats[rank_];
  const std::uint64_t count = seat.exchanges + 1;
  call.host().end_turn();
  call.host().emit(events::Message{true, key_of(kCounter, count)});
  call.host().flush_events();
  seat.offers[count % 2] = own;
  seat.exchanges = count;
  publish_seat(place_, rank_);
  await_exchange(call, count, patience);
  call.host().emit(events::Message{false, key_of(kCounter, count)});
  std::vector<Offer> offers(ranks_);
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) offers[peer] = meeting_->seats[peer].offers[count % 2];
  return offers;
}

void Group::await_exchange(const Call& call, std::uint64_t count, const Patience& patience) const {
  constexpr Counter kCounter = &Meeting::Seat::exchanges;
  constexpr double kSecondsBeforeAdvice = 5;
  const auto latecomers = [&] { return describe_latecomers(kCounter, count); };
  const auto is_over_within = [&, start = fabric::Clock::now()](double seconds) {
    call.await([&] { return may_go_on(kCounter, count); }, latecomers,
               seconds > 0 ? start + std::chrono::seconds(static_cast<std::int64_t>(seconds)) : fabric::kNever);
    call.refuse_if_abandoned();
    return have_all_reached(kCounter, count);
  };
  if (!patience.advice.empty() && patience.seconds > kSecondsBeforeAdvice && !is_over_within(kSecondsBeforeAdvice)) {
    runtime::print_to_stderr(fmt::format("tilepod: notice: rank {} waits in {} for {}, for up to {} s; {}\n", rank_,
                                         call.name(), latecomers(), patience.seconds, patience.advice));
  }
  if (!is_over_within(patience.seconds))
    throw CallError(terms_.code_for_timeout, "{} did not come within {}", latecomers(), patience.limit);
}

bool Group::have_all_reached(Counter counter, std::uint64_t count) const {
  return std::all_of(meeting_->seats.begin(), meeting_->seats.begin() + ranks_,
                     [&](const Meeting::Seat& seat) { return seat.*counter >= count; });
}

bool Group::may_go_on(Counter counter, std::uint64_t count) const {
  return have_all_reached(counter, count) || device_.pod().test_run().is_abandoned();
}

std::string Group::describe_latecomers(Counter counter, std::uint64_t count) const {
  std::vector<std::uint32_t> late;
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) {
    if (meeting_->seats[peer].*counter < count) late.push_back(peer);
  }
  return fmt::format("rank{} {} of {}", late.size() == 1 ? "" : "s", fmt::join(late, ", "), ranks_);
}

std::uint64_t Group::key_of(Counter counter, std::uint64_t count) const {
  return events::key_of(place_.id, counter == &Meeting::Seat::barriers, count);
}

int Group::ranks_per_host() const {
  if (!place_.is_copy) return 0;
  const auto host_of = [this](std::uint32_t rank) {
    return supervise::other_hosts()->host_of(meeting_->seats[rank].process);
  };
  std::uint32_t locals = 1;
  while (locals < ranks_ && host_of(locals) == host_of(0)) ++locals;
  bool is_even = locals < ranks_ && ranks_ % locals == 0;
  for (std::uint32_t rank = 1; rank < ranks_; ++rank)
    is_even &= (host_of(rank) != host_of(rank - 1)) == (rank % locals == 0);
  return is_even ? static_cast<int>(locals) : 0;
}

runtime::Stream::Task Group::barrier_task(const char* name, const void* site) {
  return [self = shared_from_this(), name, site](runtime::Actor& runner, std::uint64_t) {
    constexpr Counter kCounter = &Meeting::Seat::barriers;
    const std::uint64_t count = ++self->meeting_->seats[self->rank_].barriers;
    runner.emit(events::Message{true, self->key_of(kCounter, count)});
    publish_seat(self->place_, self->rank_);
    runner.await({[&] { return self->may_go_on(kCounter, count); },
                  [&] { return fmt::format("waits in {} for {}", name, self->describe_latecomers(kCounter, count)); },
                  site});
    runner.emit(events::Message{false, self->key_of(kCounter, count)});
  };
}

void Group::close_windows(const Call& call, std::span<fabric::Buffer* const> by_rank) {
  for (std::uint32_t peer = 0; fabric::Buffer * window : by_rank) {
    device_.connections().change([window](runtime::Connections& connections) {
      connections.windows.remove(reinterpret_cast<std::uintptr_t>(window->data), window->bytes);
    });
    peer++ == rank_ ? release(call, device_, *window) : device_.release(*window);
  }
}

}  // namespace tilepod::host
