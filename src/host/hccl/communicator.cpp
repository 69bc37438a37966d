#include "host/hccl/communicator.hpp"

#include <algorithm>

#include "host/acl/allocations.hpp"
#include "host/hccl/contexts.hpp"

namespace tilepod::host {
namespace {

using fabric::BufferKind;

constexpr double kDefaultWindowMegabytes = 200;
constexpr double kMaxWindowMegabytes = 1 << 16;
constexpr std::int64_t kCollectiveWindowBytes = 16 << 20;
constexpr double kDefaultConnectSeconds = 120;
constexpr double kMaxConnectSeconds = 7200;

double setting(const char* variable, double most, double otherwise) {
  try {
    return runtime::number_from_environment(variable, 1, most).value_or(otherwise);
  } catch (const std::invalid_argument& error) {
    throw CallError(HCCL_E_PARA, "{}", error.what());
  }
}

}  // namespace

Handles<Communicator>& communicators() {
  static auto& table = Handles<Communicator>::make("communicator");
  return table;
}

Communicator::Communicator(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device)
    : Group(std::move(place), rank, ranks, device, {"this root info", HCCL_E_PARA, HCCL_E_TIMEOUT}) {
  device.suggest_rank(static_cast<int>(rank));
}

std::string Communicator::name() const { return fmt::format("tilepod_group_{}", id()); }

fabric::Buffer& Communicator::make_window(const Call& call, std::size_t kind) {
  // The window for status words lies behind that of the collectives.
  if (kind == kForCollectives)
    return allocate_cleared_window(call, device(), kCollectiveWindowBytes + kStatusWindowBytes);
  const double megabytes = setting("HCCL_BUFFSIZE", kMaxWindowMegabytes, kDefaultWindowMegabytes);
  return allocate(call, device(), static_cast<std::size_t>(megabytes) << 20, BufferKind::Window);
}

void Communicator::open_windows(const Call& call) {
  Patience patience{0, "HCCL_CONNECT_TIMEOUT"};
  if (!has_no_strangers())
    patience.seconds = setting("HCCL_CONNECT_TIMEOUT", kMaxConnectSeconds, kDefaultConnectSeconds);
  for (std::size_t kind = 0; kind < kWindowKinds; ++kind) {
    for (const SharedPlace& place : share(call, make_window(call, kind).data, std::exchange(patience, {})))
      windows_[kind].push_back(place.buffer);
  }
  write_contexts(call);
}

void Communicator::open_all_windows(const Call& call, const std::vector<std::shared_ptr<Communicator>>& ranks) {
  for (const auto& owner : ranks) {
    for (std::size_t kind = 0; kind < kWindowKinds; ++kind) {
      fabric::Buffer& window = owner->make_window(call, kind);
      window.holders = static_cast<int>(ranks.size());
      for (const auto& user : ranks) user->windows_[kind].push_back(&window);
    }
  }
  for (const auto& owner : ranks) owner->write_contexts(call);
}

void Communicator::write_contexts(const Call& call) {
  std::vector<RankWindows> by_rank(ranks());
  for (std::uint32_t peer = 0; peer < ranks(); ++peer) {
    by_rank[peer] = {windows_[kIn][peer]->data, windows_[kOut][peer]->data,
                     windows_[kForCollectives][peer]->data + kCollectiveWindowBytes};
  }
  const ContextHead head{0, 0, rank(), ranks(), windows_[kIn][rank()]->bytes};
  using ops::internal::HostLayout;
  const int ranks_per_server = call.pod().scheduler().job()->ranks_per_server;
  const HostLayout hosts{ranks_per_host() > 0 || ranks_per_server > 0 ? HostLayout::kMark : 0, ranks_per_host(),
                         ranks_per_server};
  topology_ = ops::internal::topology_of(device().chip().soc_name);
  topology_.learn(hosts);
  contexts_ = &allocate(call, device(), sizeof(MeshContext) + sizeof(RingContext), BufferKind::Internal);
  void* mesh = new (contexts_->data) MeshContext(head, by_rank, hosts);
  void* ring = new (contexts_->data + sizeof(MeshContext)) RingContext(head, by_rank, hosts);
  const bool is_910c = device().chip().soc_name.starts_with("Ascend910_93");
  device().connections().change([&](runtime::Connections& connections) {
    connections.hccl_contexts.push_back({mesh, is_910c || !is_mesh() ? ring : mesh, is_mesh()});
  });
}

void* Communicator::ask_for_context() {
  using Context = runtime::Connections::HcclContext;
  device().connections().change([this](runtime::Connections& connections) {
    std::ranges::find(connections.hccl_contexts, contexts_->data, &Context::mesh)->was_asked_for = true;
    std::ranges::stable_sort(connections.hccl_contexts, std::greater(), &Context::was_asked_for);
  });
  return contexts_->data + (is_mesh() ? 0 : sizeof(MeshContext));
}

ops::Peers Communicator::collective_windows() const {
  ops::Peers peers{static_cast<std::int32_t>(rank()), static_cast<std::int32_t>(ranks()), kCollectiveWindowBytes, {}};
  for (std::uint32_t peer = 0; peer < ranks(); ++peer) {
    peers.windows[peer] = reinterpret_cast<std::uint64_t>(windows_[kForCollectives][peer]->data);
  }
  return peers;
}

void Communicator::close(const Call& call) {
  for (std::vector<fabric::Buffer*>& windows : windows_) close_windows(call, std::exchange(windows, {}));
  device().connections().change([this](runtime::Connections& connections) {
    std::erase_if(connections.hccl_contexts, [this](const auto& context) { return context.mesh == contexts_->data; });
  });
  release(call, device(), *contexts_);
}

}  // namespace tilepod::host
