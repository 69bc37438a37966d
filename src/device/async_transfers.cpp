// BuildAsyncSession, TPUT_ASYNC, TGET_ASYNC and their events.
#include <fmt/format.h>

#include "device/core.hpp"
#include "device/dma_workspace.hpp"
#include "device/global_memory.hpp"
#include "device/load_store.hpp"
#include "device/tile_memory.hpp"

namespace tilepod::entry {
namespace {

using device::Core;
using device::Region;
using device::SdmaWorkspace;
using device::UrmaWorkspace;
using device::Use;

constexpr std::uint32_t kGroupOfBlock = UINT32_MAX;
constexpr std::uint32_t kRecordBytes = 8;
constexpr std::uint64_t kQueueDepth = 2048;
constexpr int kQueueCountShift = 58;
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
    core.fail("the workspace at {} is not that of a live {}", device::describe_address(core.memory(), address),
              manager);
  }
  return *static_cast<Workspace*>(const_cast<void*>(address));
}

std::atomic<std::uint64_t>& sdma_queue(Core& core, const DmaSession& session) {
  return workspace_at<SdmaWorkspace>(core, session.workspace, "SdmaWorkspaceManager").posts[session.group];
}

UrmaWorkspace& urma_workspace(Core& core, const void* address, std::uint64_t peer) {
  auto& workspace = workspace_at<UrmaWorkspace>(core, address, "UrmaWorkspaceManager");
  if (peer >= workspace.ranks)
    core.fail("the peer is {}, but the workspace has ranks 0 to {}", peer, workspace.ranks - 1);
  return workspace;
}

void make_writes_visible(Core& core) {
  core.flags().barrier(Pipe::All);
  core.emit(events::CacheClean{true, 0, 0});
  core.emit(events::Fence{});
}

/// The engine's descriptors and completion records pass through the first bytes of the scratch tile.
void use_scratch(Core& core, const DmaSession& session, Pipe pipe) {
  static constexpr TileFormat kRecord = {Space::Ub, ElementType::U8, 1,     kRecordBytes, true, true, 0,
                                         0,         false,           false, false,        0};
  const Region record = valid_region(core, {&kRecord, session.scratch, 1, kRecordBytes});
  core.step(pipe, kRecordBytes);
  report_access(core, pipe == Pipe::Mte2 ? Use::Write : Use::Read, record);
  if (pipe == Pipe::Mte3) core.flags().report_pair(Pipe::Mte3, Pipe::Mte2, static_cast<int>(session.sync_id));
}

bool is_flat(const TensorRef& tensor) {
  return std::all_of(tensor.shape, tensor.shape + 4, [](std::int64_t extent) { return extent == 1; }) &&
         (tensor.stride[4] == 1 || tensor.shape[4] <= 1);
}

Region bytes_of(Core& core, const TensorRef& tensor, std::uint64_t offset, std::int64_t bytes, Use use) {
  return global_region(core, {static_cast<std::byte*>(tensor.data) + offset, {bytes}, {1}}, 1, bytes, ElementType::U8,
                       use);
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
    core.flags().report_pair(Pipe::Mte2, Pipe::Mte3, id);
    store_tile(core, part(dst), tile, false);
    core.flags().report_pair(Pipe::Mte3, Pipe::Mte2, id);
  }
}

std::uint64_t post_sdma(Core& core, const TensorRef& dst, const TensorRef& src, std::int64_t bytes,
                        const DmaSession& session) {
  const std::uint64_t pieces = session.block_bytes == 0 ? 1 : (bytes + session.block_bytes - 1) / session.block_bytes;
  if ((pieces + session.queues - 1) / session.queues + 1 > kQueueDepth) {
    core.warn(fmt::format("nothing is copied: {} pieces of {} bytes overflow {} queues of depth {}", pieces,
                          session.block_bytes, session.queues, kQueueDepth),
              events::Gravity::Error);
    return 0;
  }
  std::atomic<std::uint64_t>& queue = sdma_queue(core, session);
  const std::uint64_t handle = std::uint64_t{session.queues} << kQueueCountShift | ++queue;
  const device::DmaQueue::Copy copy = {&queue, handle, bytes_of(core, dst, session.offset, bytes, Use::Write),
                                       bytes_of(core, src, session.offset, bytes, Use::Read)};
  use_scratch(core, session, Pipe::Mte3);
  make_writes_visible(core);
  core.dma().post(copy);
  core.flags().barrier(Pipe::All);
  return handle;
}

std::uint64_t post_urma(Core& core, const TensorRef& dst, const TensorRef& src, std::int64_t bytes,
                        const DmaSession& session, std::uint32_t peer, bool is_put) {
  if (bytes > kMaxUrmaBytes) core.fail("URMA moves at most {} bytes at once, not {}", kMaxUrmaBytes, bytes);
  UrmaWorkspace& workspace = urma_workspace(core, session.workspace, peer);
  const void* remote = (is_put ? dst : src).data;
  if (core.memory().find(remote) != core.memory().find(workspace.buffers[peer])) {
    core.fail("the {} is {}, which is not the buffer that peer {} registered", is_put ? "destination" : "source",
              device::describe_address(core.memory(), remote), peer);
  }
  std::atomic<std::uint32_t>& queue = workspace.posts[peer];
  const std::uint64_t handle = std::uint64_t{peer} << kPeerShift | ++queue;
  core.flags().barrier(Pipe::All);
  core.dma().post(
      {&queue, handle, bytes_of(core, dst, 0, bytes, Use::Write), bytes_of(core, src, 0, bytes, Use::Read)});
  core.flags().barrier(Pipe::All);
  return handle;
}

}  // namespace

bool build_session(DmaSession& session) {
  Core& core = Core::issue("BuildAsyncSession", TILEPOD_CALLER);
  if (session.workspace == nullptr) return false;
  if (session.is_urma) return session.is_built = true;
  if (session.group == kGroupOfBlock) session.group = static_cast<std::uint32_t>(core.place().block);
  if (session.sync_id >= device::Flags::kIds || session.queues < 1 || session.queues > SdmaWorkspace::kQueues ||
      session.group >= SdmaWorkspace::kQueues / session.queues || session.scratch_bytes < kRecordBytes) {
    return false;
  }
  core.dma().finish_all();
  // The 950's put needs no engine, and programs that only put give it any memory as a workspace.
  if (!core.chip().is_a5 || is_workspace<SdmaWorkspace>(core, session.workspace)) sdma_queue(core, session) = 0;
  use_scratch(core, session, Pipe::Mte3);
  make_writes_visible(core);
  return session.is_built = true;
}

std::uint64_t post(const TensorRef& dst, const TensorRef& src, const DmaSession& session, std::uint32_t peer,
                   bool is_put, bool is_urma) {
  Core& core = Core::issue(is_put ? "TPUT_ASYNC" : "TGET_ASYNC", TILEPOD_CALLER);
  if (!session.is_built) core.fail("the session was not built, or BuildAsyncSession returned false");
  if (session.is_urma != is_urma) core.fail("the session was built for {}", session.is_urma ? "URMA" : "SDMA");
  check_shape(core, src);
  if (std::ranges::min(src.shape) == 0) return 0;
  if (!is_flat(src) || !is_flat(dst)) {
    core.warn(fmt::format("nothing is copied: both tensors must be flat and packed, but their shapes are ({}) and ({})",
                          fmt::join(dst.shape, ", "), fmt::join(src.shape, ", ")),
              events::Gravity::Error);
    return 0;
  }
  if (dst.shape[4] < src.shape[4]) {
    core.fail("out of bounds: the source has {} elements, but the destination only {}", src.shape[4], dst.shape[4]);
  }
  const auto bytes = static_cast<std::int64_t>(src.shape[4] * size_of(src.element));
  if (is_urma) return post_urma(core, dst, src, bytes, session, peer, is_put);
  if (!is_put || !core.chip().is_a5) return post_sdma(core, dst, src, bytes, session);
  put_through_scratch(core, dst, src, bytes, session);
  return 0;
}

bool await_post(std::uint64_t handle, const DmaSession& session, bool blocking) {
  Core& core = Core::issue(blocking ? "AsyncEvent::Wait" : "AsyncEvent::Test", TILEPOD_CALLER);
  if (handle == 0) return true;
  if (!session.is_built) core.fail("the session was not built, or BuildAsyncSession returned false");
  const std::uint64_t peer = handle >> kPeerShift;
  const void* queue = session.is_urma ? static_cast<void*>(&urma_workspace(core, session.workspace, peer).posts[peer])
                                      : &sdma_queue(core, session);
  if (blocking) core.dma().finish(queue, handle);
  const bool is_done = blocking || core.dma().test(queue, handle);
  if (!session.is_urma) {
    use_scratch(core, session, Pipe::Mte2);
    core.flags().barrier(Pipe::All);
  }
  if (is_done) core.emit(events::Dma{events::DmaPhase::Awaited, reinterpret_cast<std::uintptr_t>(queue), handle});
  return is_done;
}

std::uint64_t urma_peer_base(const void* workspace, std::uint32_t peer) {
  if (Core::current() == nullptr) {
    const auto* own = static_cast<const UrmaWorkspace*>(workspace);
    return own != nullptr && peer < own->ranks ? reinterpret_cast<std::uintptr_t>(own->buffers[peer]) : 0;
  }
  Core& core = Core::calling("UrmaPeerMrBaseAddr", TILEPOD_CALLER);
  return reinterpret_cast<std::uintptr_t>(urma_workspace(core, workspace, peer).buffers[peer]);
}

}  // namespace tilepod::entry
