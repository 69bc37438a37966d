// BuildAsyncSession, TPUT_ASYNC, TGET_ASYNC and their events.
#include <fmt/format.h>

#include "fabric/dma_workspace.hpp"
#include "front/pto/load_store.hpp"
#include "runtime/addresses.hpp"
#include "tilepod/front/comm.hpp"

namespace tilepod::front {
namespace {

constexpr std::uint32_t kGroupOfBlock = UINT32_MAX;
constexpr std::uint32_t kRecordBytes = 8;
constexpr std::uint64_t kQueueDepth = 2048;
constexpr int kPeerShift = 32;
constexpr std::int64_t kMaxUrmaBytes = std::int64_t{256} << 20;

template <typename Workspace>
bool is_workspace(const Core& core, const void* address) {
  const fabric::Buffer* buffer = core.memory().find(address);
  return buffer != nullptr && buffer->holds(address, sizeof(Workspace)) &&
         static_cast<const Workspace*>(address)->tag == Workspace::kTag;
}

template <typename Workspace>
Workspace& workspace_at(Core& core, const void* address, const char* manager) {
  if (!is_workspace<Workspace>(core, address)) {
    core.fail("the workspace at {} is not that of a live {}", runtime::describe_address(core.memory(), address),
              manager);
  }
  return *static_cast<Workspace*>(const_cast<void*>(address));
}

std::atomic<std::uint64_t>& sdma_queue(Core& core, const DmaSession& session) {
  return workspace_at<fabric::SdmaWorkspace>(core, session.workspace, "SdmaWorkspaceManager").posts[session.group];
}

fabric::UrmaWorkspace& urma_workspace(Core& core, const void* address, std::uint64_t peer) {
  auto& workspace = workspace_at<fabric::UrmaWorkspace>(core, address, "UrmaWorkspaceManager");
  if (peer >= workspace.ranks)
    core.fail("the peer is {}, but the workspace has ranks 0 to {}", peer, workspace.ranks - 1);
  return workspace;
}

void check_built(const Core& core, const DmaSession& session) {
  if (!session.is_built) core.fail("the session was not built, or BuildAsyncSession returned false");
}

void make_writes_visible(Core& core) {
  issue(core, isa::Barrier{Pipe::All});
  issue(core, isa::CleanCache{nullptr, true});
  issue(core, isa::Fence{});
}

/// The engine's descriptors and completion records pass through the first bytes of the scratch tile.
void use_scratch(Core& core, const DmaSession& session, Pipe pipe) {
  const Region record = resolve_bytes(core, isa::address_of(session.scratch), kRecordBytes);
  core.on_pipe(pipe, [&core, pipe, record] {
    core.step({pipe, kRecordBytes});
    report_access(core, pipe == Pipe::Mte2 ? Use::Write : Use::Read, record);
  });
  if (pipe == Pipe::Mte3) isa::order(core, Pipe::Mte3, Pipe::Mte2, static_cast<int>(session.sync_id));
}

bool is_flat(const TensorRef& tensor) {
  return std::all_of(tensor.shape, tensor.shape + 4, [](std::int64_t extent) { return extent == 1; }) &&
         (tensor.stride[4] == 1 || tensor.shape[4] <= 1);
}

/// The 950 has no engine for an SDMA put.
void put_through_scratch(Core& core, const TensorRef& dst, const TensorRef& src, std::int64_t bytes,
                         const DmaSession& session) {
  const auto piece = static_cast<std::int32_t>(session.scratch_bytes);
  const TileFormat format = {Space::Ub, ElementType::U8, 1, piece, true, true, 0, 0, false, true, false, 0};
  const int id = static_cast<int>(session.sync_id);
  for (std::int64_t done = 0; done < bytes; done += piece) {
    const std::int64_t count = std::min<std::int64_t>(piece, bytes - done);
    const TileRef tile = {&format, session.scratch, 1, static_cast<std::int32_t>(count)};
    const auto part = [&](const TensorRef& tensor) {
      return TensorRef{static_cast<std::byte*>(tensor.data) + done,
                       ElementType::U8,
                       TensorLayout::ND,
                       {1, 1, 1, 1, count},
                       {count, count, count, count, 1}};
    };
    load_tile(core, tile, part(src));
    isa::order(core, Pipe::Mte2, Pipe::Mte3, id);
    store_tile(core, part(dst), tile, false);
    isa::order(core, Pipe::Mte3, Pipe::Mte2, id);
  }
}

std::uint64_t post_sdma(Core& core, const TensorRef& dst, const TensorRef& src, std::int64_t bytes,
                        const DmaSession& session) {
  const std::uint64_t pieces = session.block_bytes == 0 ? 1 : (bytes + session.block_bytes - 1) / session.block_bytes;
  if ((pieces + session.queues - 1) / session.queues + 1 > kQueueDepth) {
    core.violate({Fault::Misuse, fmt::format("nothing is copied: {} pieces of {} bytes overflow {} queues of depth {}",
                                             pieces, session.block_bytes, session.queues, kQueueDepth)});
    return 0;
  }
  std::atomic<std::uint64_t>& queue = sdma_queue(core, session);
  const std::uint64_t handle = std::uint64_t{session.queues} << isa::PostDma::kQueueCountShift | ++queue;
  use_scratch(core, session, Pipe::Mte3);
  make_writes_visible(core);
  issue(core, isa::PostDma{&queue, handle, isa::address_of(dst.data) + session.offset,
                           isa::address_of(src.data) + session.offset, bytes});
  issue(core, isa::Barrier{Pipe::All});
  return handle;
}

std::uint64_t post_urma(Core& core, const TensorRef& dst, const TensorRef& src, std::int64_t bytes,
                        const DmaSession& session, std::uint32_t peer, bool is_put) {
  if (bytes > kMaxUrmaBytes) core.fail("URMA moves at most {} bytes at once, not {}", kMaxUrmaBytes, bytes);
  fabric::UrmaWorkspace& workspace = urma_workspace(core, session.workspace, peer);
  const void* remote = (is_put ? dst : src).data;
  if (core.memory().find(remote) != core.memory().find(workspace.buffers[peer])) {
    core.fail("the {} is {}, which is not the buffer that peer {} registered", is_put ? "destination" : "source",
              runtime::describe_address(core.memory(), remote), peer);
  }
  std::atomic<std::uint32_t>& queue = workspace.posts[peer];
  const std::uint64_t handle = std::uint64_t{peer} << kPeerShift | ++queue;
  issue(core, isa::Barrier{Pipe::All});
  issue(core, isa::PostDma{&queue, handle, isa::address_of(dst.data), isa::address_of(src.data), bytes, true});
  issue(core, isa::Barrier{Pipe::All});
  return handle;
}

}  // namespace

bool build_session(DmaSession& session) {
  Core& core = Core::begin("BuildAsyncSession", TILEPOD_CALLER);
  if (session.workspace == nullptr) return false;
  if (session.is_urma) return session.is_built = true;
  if (session.group == kGroupOfBlock) session.group = static_cast<std::uint32_t>(core.place().block);
  if (session.sync_id >= machine::PipeFlags::kIds || session.queues < 1 ||
      session.queues > fabric::SdmaWorkspace::kQueues ||
      session.group >= fabric::SdmaWorkspace::kQueues / session.queues || session.scratch_bytes < kRecordBytes) {
    return false;
  }
  core.dma.finish_all();
  // The 950's put needs no engine, and programs that only put give it any memory as a workspace.
  if (!core.chip().is_a5 || is_workspace<fabric::SdmaWorkspace>(core, session.workspace)) sdma_queue(core, session) = 0;
  use_scratch(core, session, Pipe::Mte3);
  make_writes_visible(core);
  return session.is_built = true;
}

std::uint64_t post(const TensorRef& dst, const TensorRef& src, const DmaSession& session, std::uint32_t peer,
                   bool is_put, bool is_urma) {
  Core& core = Core::begin(is_put ? "TPUT_ASYNC" : "TGET_ASYNC", TILEPOD_CALLER);
  check_built(core, session);
  if (session.is_urma != is_urma) core.fail("the session was built for {}", session.is_urma ? "URMA" : "SDMA");
  check_shape(core, src);
  if (std::ranges::min(src.shape) == 0) return 0;
  if (!is_flat(src) || !is_flat(dst)) {
    core.violate(
        {Fault::Misuse,
         fmt::format("nothing is copied: both tensors must be flat and packed, but their shapes are ({}) and ({})",
                     fmt::join(dst.shape, ", "), fmt::join(src.shape, ", "))});
    return 0;
  }
  if (dst.shape[4] < src.shape[4]) {
    core.fail(Fault::OutOfBounds, "the source has {} elements, but the destination only {}", src.shape[4],
              dst.shape[4]);
  }
  const auto bytes = static_cast<std::int64_t>(src.shape[4] * size_of(src.element));
  if (is_urma) return post_urma(core, dst, src, bytes, session, peer, is_put);
  if (!is_put || !core.chip().is_a5) return post_sdma(core, dst, src, bytes, session);
  put_through_scratch(core, dst, src, bytes, session);
  return 0;
}

std::uint64_t post_prefetch(const TensorRef& src, const DmaSession& session) {
  Core& core = Core::begin("TPREFETCH_ASYNC", TILEPOD_CALLER);
  if (!session.is_built) core.fail("the context has no session; give it the workspace of an SdmaWorkspaceManager");
  check_shape(core, src);
  if (!is_flat(src)) {
    core.warn(
        {Fault::Misuse, fmt::format("nothing is prefetched: the tensor must be flat and packed, but its shape is ({})",
                                    fmt::join(src.shape, ", "))});
    return 0;
  }
  DmaSession whole = session;
  whole.offset = 0;
  return src.shape[4] > 0 ? post_sdma(core, {}, src, src.shape[4] * bytes_of(src.element), whole) : 0;
}

bool await_post(std::uint64_t handle, const DmaSession& session, bool blocking) {
  Core& core = Core::begin(blocking ? "AsyncEvent::Wait" : "AsyncEvent::Test", TILEPOD_CALLER);
  if (handle == 0) return true;
  check_built(core, session);
  const std::uint64_t peer = handle >> kPeerShift;
  const void* queue = session.is_urma ? static_cast<void*>(&urma_workspace(core, session.workspace, peer).posts[peer])
                                      : &sdma_queue(core, session);
  const bool is_done = issue(core, isa::AwaitDma{queue, handle, blocking});
  if (!session.is_urma) {
    use_scratch(core, session, Pipe::Mte2);
    issue(core, isa::Barrier{Pipe::All});
  }
  return is_done;
}

std::uint64_t urma_peer_base(const void* workspace, std::uint32_t peer) {
  if (Core::current() == nullptr) {
    const auto* own = static_cast<const fabric::UrmaWorkspace*>(workspace);
    return own != nullptr && peer < own->ranks ? reinterpret_cast<std::uintptr_t>(own->buffers[peer]) : 0;
  }
  Core& core = Core::calling("UrmaPeerMrBaseAddr", TILEPOD_CALLER);
  return reinterpret_cast<std::uintptr_t>(urma_workspace(core, workspace, peer).buffers[peer]);
}

}  // namespace tilepod::front
