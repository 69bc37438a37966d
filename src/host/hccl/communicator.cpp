#include "host/hccl/communicator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "events/mix.hpp"
#include "host/acl/allocations.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::host {
namespace {

using fabric::BufferKind;
using fabric::kMaxRanksInCommunicator;

constexpr double kDefaultWindowMegabytes = 200;
constexpr double kMaxWindowMegabytes = 1 << 16;
constexpr std::int64_t kCollectiveWindowBytes = 16 << 20;
constexpr double kDefaultConnectSeconds = 120;
constexpr double kMaxConnectSeconds = 7200;

/// The layout that goes with the mesh topology.
struct MeshContext {
  std::uint64_t workspace;
  std::uint64_t workspace_bytes;
  std::uint32_t rank;
  std::uint32_t ranks;
  std::uint64_t window_bytes;
  std::array<std::array<std::byte*, kMaxRanksInCommunicator>, 2> windows;
  ops::internal::HostLayout hosts;
  std::array<std::uint64_t, 2> unused;
};
static_assert(sizeof(MeshContext) == 1088);

double setting(const char* variable, double most, double otherwise) {
  try {
    return runtime::number_from_environment(variable, 1, most).value_or(otherwise);
  } catch (const std::invalid_argument& error) {
    throw CallError(HCCL_E_PARA, "{}", error.what());
  }
}

/// Ranks that no launcher started may still be on their way, so waiting for them is no deadlock, and has a limit.
fabric::Clock::time_point deadline_for_strangers(const fabric::Job& job, std::uint32_t ranks) {
  if (job->is_networked || job->world_size >= static_cast<int>(ranks)) return fabric::kNever;
  const double seconds = setting("HCCL_CONNECT_TIMEOUT", kMaxConnectSeconds, kDefaultConnectSeconds);
  return fabric::Clock::now() + std::chrono::seconds(static_cast<int>(seconds));
}

}  // namespace

Handles<Communicator>& communicators() {
  static auto& table = Handles<Communicator>::make("communicator");
  return table;
}

Communicator::Communicator(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device)
    : place_(std::move(place)), meeting_(place_.meeting.get()), rank_(rank), ranks_(ranks), device_(device) {
  if (ranks < 1 || ranks > kMaxRanksInCommunicator) {
    throw CallError(HCCL_E_PARA, "a communicator has 1 to {} ranks, not {}", kMaxRanksInCommunicator, ranks);
  }
  if (rank >= ranks) throw CallError(HCCL_E_PARA, "there is no rank {} among {} ranks", rank, ranks);
  if (std::uint32_t agreed = 0; !meeting_->ranks.compare_exchange_strong(agreed, ranks) && agreed != ranks) {
    throw CallError(HCCL_E_PARA, "rank {} asks for {} ranks, but another has asked for {}", rank, ranks, agreed);
  }
  if (meeting_->seats[rank].is_taken.exchange(true)) {
    throw CallError(HCCL_E_PARA, "rank {} has joined with this root info before", rank);
  }
  device.suggest_rank(static_cast<int>(rank));
}

std::string Communicator::name() const { return fmt::format("tilepod_group_{}", place_.id); }

fabric::Buffer& Communicator::make_window(const Call& call, std::size_t kind) {
  if (kind == kForCollectives) {
    fabric::Buffer& window = allocate(call, device_, kCollectiveWindowBytes, BufferKind::Window);
    // Its signals rely on the zeros that it starts with.
    call.host().emit(
        events::Access{events::Use::Write, events::Space::Global, window.control->id, 0, kCollectiveWindowBytes, 1, 0});
    return window;
  }
  const double megabytes = setting("HCCL_BUFFSIZE", kMaxWindowMegabytes, kDefaultWindowMegabytes);
  return allocate(call, device_, static_cast<std::size_t>(megabytes) << 20, BufferKind::Window);
}

Offer Communicator::offer_of(void* place) const {
  fabric::Memory& memory = device_.pod().memory();
  fabric::Buffer* buffer = memory.find(place);
  return buffer != nullptr ? Offer{memory.share(*buffer), buffer->control->id, buffer->bytes, buffer->offset_of(place)}
                           : Offer{};
}

bool Communicator::shares_memory_with(std::uint32_t peer) const {
  if (!place_.is_copy) return true;
  const int process = meeting_->seats[peer].process;
  return process == meeting_->seats[rank_].process || supervise::other_hosts()->shares_memory_with(process);
}

fabric::Buffer& Communicator::map_peer(const Call& call, std::uint32_t peer, const Offer& offer,
                                       BufferKind kind) const {
  runtime::Pod& pod = device_.pod();
  const fabric::Memory::Request request{offer.bytes, kind, static_cast<int>(peer), call.site()};
  if (shares_memory_with(peer)) return pod.memory().map_peer(request, offer.name);
  const auto let_go = [&network = supervise::other_hosts()->network()](const fabric::RemoteOwner* owner) {
    network.tell(owner->process, fabric::Topic::LetGo, std::to_string(owner->window));
    delete owner;
  };
  return pod.memory().reserve_remote(request,
                                     {new fabric::RemoteOwner{meeting_->seats[peer].process, offer.window}, let_go});
}

void Communicator::open_windows(const Call& call) {
  for (std::size_t kind = 0; kind < kWindowKinds; ++kind) {
    for (const SharedPlace& place : share(call, make_window(call, kind).data)) windows_[kind].push_back(place.buffer);
  }
}

void Communicator::open_all_windows(const Call& call, const std::vector<std::shared_ptr<Communicator>>& ranks) {
  for (const auto& owner : ranks) {
    for (std::size_t kind = 0; kind < kWindowKinds; ++kind) {
      fabric::Buffer& window = owner->make_window(call, kind);
      window.holders = static_cast<int>(ranks.size());
      for (const auto& user : ranks) user->windows_[kind].push_back(&window);
    }
  }
}

std::vector<SharedPlace> Communicator::share(const Call& call, void* place) {
  const std::vector<Offer> offers = exchange(call, offer_of(place));
  if (const auto failed = std::ranges::find(offers, 0U, &Offer::bytes); failed != offers.end()) {
    throw CallError(HCCL_E_PARA, "rank {} has no buffer to share", failed - offers.begin());
  }
  fabric::Buffer& own = *device_.pod().memory().find(place);
  std::vector<SharedPlace> places;
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) {
    fabric::Buffer& buffer = peer == rank_ ? own : map_peer(call, peer, offers[peer], own.kind);
    if (buffer.remote) supervise::other_hosts()->network().windows().expose(own);
    places.push_back({&buffer, buffer.data + offers[peer].offset});
  }
  exchange(call, {});  // a buffer can be mapped only while its owner holds it
  return places;
}

std::vector<Offer> Communicator::exchange(const Call& call, const Offer& own) {
  constexpr Counter kCounter = &Meeting::Seat::exchanges;
  const fabric::Job& job = device_.pod().scheduler().job();
  Meeting::Seat& seat = meeting_->seats[rank_];
  const std::uint64_t count = seat.exchanges + 1;
  call.host().end_turn();
  call.host().emit(events::Message{true, key_of(kCounter, count)});
  call.host().flush_events();
  seat.offers[count % 2] = own;
  seat.exchanges = count;
  publish_seat(place_, rank_);

  call.await([&] { return may_go_on(kCounter, count); }, [&] { return describe_latecomers(kCounter, count); },
             count == 1 ? deadline_for_strangers(job, ranks_) : fabric::kNever);
  call.refuse_if_abandoned();
  if (!have_all_reached(kCounter, count)) {
    throw CallError(HCCL_E_TIMEOUT, "{} did not come within HCCL_CONNECT_TIMEOUT",
                    describe_latecomers(kCounter, count));
  }
  call.host().emit(events::Message{false, key_of(kCounter, count)});
  std::vector<Offer> offers(ranks_);
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) offers[peer] = meeting_->seats[peer].offers[count % 2];
  return offers;
}

bool Communicator::have_all_reached(Counter counter, std::uint64_t count) const {
  return std::all_of(meeting_->seats.begin(), meeting_->seats.begin() + ranks_,
                     [&](const Meeting::Seat& seat) { return seat.*counter >= count; });
}

bool Communicator::may_go_on(Counter counter, std::uint64_t count) const {
  return have_all_reached(counter, count) || device_.pod().test_run().is_abandoned();
}

std::string Communicator::describe_latecomers(Counter counter, std::uint64_t count) const {
  std::vector<std::uint32_t> late;
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) {
    if (meeting_->seats[peer].*counter < count) late.push_back(peer);
  }
  return fmt::format("rank{} {} of {}", late.size() == 1 ? "" : "s", fmt::join(late, ", "), ranks_);
}

std::uint64_t Communicator::key_of(Counter counter, std::uint64_t count) const {
  return events::key_of(place_.id, counter == &Meeting::Seat::barriers, count);
}

void* Communicator::context(const Call& call) {
  if (context_ != nullptr) return context_->data;
  context_ = &allocate(call, device_, sizeof(MeshContext), BufferKind::Internal);
  auto& context = *new (context_->data) MeshContext{};
  context.rank = rank_;
  context.ranks = ranks_;
  if (const int locals = ranks_per_host(); locals > 0) context.hosts = {ops::internal::HostLayout::kMark, locals};
  context.window_bytes = windows_[kIn][rank_]->bytes;
  for (const WindowKind kind : {kIn, kOut}) {
    std::ranges::transform(windows_[kind], context.windows[kind].begin(), &fabric::Buffer::data);
  }
  return &context;
}

int Communicator::ranks_per_host() const {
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

ops::Peers Communicator::collective_windows() const {
  ops::Peers peers{static_cast<std::int32_t>(rank_), static_cast<std::int32_t>(ranks_), kCollectiveWindowBytes, {}};
  for (std::uint32_t peer = 0; peer < ranks_; ++peer) {
    peers.windows[peer] = reinterpret_cast<std::uint64_t>(windows_[kForCollectives][peer]->data);
  }
  return peers;
}

runtime::Stream::Task Communicator::barrier_task(const void* site) {
  return [self = shared_from_this(), site](runtime::Actor& runner, std::uint64_t) {
    constexpr Counter kCounter = &Meeting::Seat::barriers;
    const std::uint64_t count = ++self->meeting_->seats[self->rank_].barriers;
    runner.emit(events::Message{true, self->key_of(kCounter, count)});
    publish_seat(self->place_, self->rank_);
    runner.await({[&] { return self->may_go_on(kCounter, count); },
                  [&] { return "waits in HcclBarrier for " + self->describe_latecomers(kCounter, count); }, site});
    runner.emit(events::Message{false, self->key_of(kCounter, count)});
  };
}

void Communicator::close(const Call& call) {
  for (std::vector<fabric::Buffer*>& windows : windows_) {
    for (std::uint32_t peer = 0; peer < windows.size(); ++peer) {
      device_.window_parts().change([window = windows[peer]](fabric::WindowLayout& layout) {
        layout.remove(reinterpret_cast<std::uintptr_t>(window->data), window->bytes);
      });
      peer == rank_ ? release(call, device_, *windows[peer]) : device_.release(*windows[peer]);
    }
    windows.clear();
  }
  if (context_ != nullptr) release(call, device_, *std::exchange(context_, nullptr));
}

}  // namespace tilepod::host
