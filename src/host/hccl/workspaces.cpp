// The workspaces that asynchronous transfers need.
#include "host/acl/allocations.hpp"
#include "host/hccl/communicator.hpp"
#include "runtime/addresses.hpp"
#include "tilepod/entry/workspace.hpp"

namespace tilepod::entry {
namespace {

using fabric::BufferKind;
using fabric::SdmaWorkspace;
using fabric::UrmaWorkspace;
using host::Call;

/// What the workspace managers hold, which outlives a reset of its device.
struct Workspace {
  runtime::Device* device;
  std::vector<fabric::Buffer*> buffers;
};

std::mutex workspaces_mutex;
std::map<void*, Workspace>& workspaces() {
  static auto& all = *new std::map<void*, Workspace>;
  return all;
}

void* make_workspace(const Call& call, runtime::Device& device, std::size_t bytes, std::vector<fabric::Buffer*> peers) {
  fabric::Buffer& buffer = host::allocate(call, device, bytes, BufferKind::Internal);
  peers.push_back(&buffer);
  const std::lock_guard guard(workspaces_mutex);
  workspaces()[buffer.data] = {&device, std::move(peers)};
  return buffer.data;
}

/// Empty if the buffer can be registered.
std::string objection_to(const Call& call, const host::Communicator& communicator, std::uint32_t rank,
                         std::uint32_t ranks, const void* address, std::uint64_t bytes) {
  if (!communicator.device().chip().is_a5) {
    return fmt::format("URMA needs the 950, but the chip is the {}", communicator.device().chip().name);
  }
  if (rank != communicator.rank() || ranks != communicator.ranks()) {
    return fmt::format("it is given rank {} of {}, but the communicator's is rank {} of {}", rank, ranks,
                       communicator.rank(), communicator.ranks());
  }
  const fabric::Buffer* buffer = call.pod().memory().find(address);
  if (buffer == nullptr || !buffer->holds(address, bytes)) {
    return fmt::format("{} bytes from {} do not lie in one device allocation", bytes,
                       runtime::describe_address(call.pod().memory(), address));
  }
  return {};
}

}  // namespace

void* create_sdma_workspace() {
  void* workspace = nullptr;
  host::hccl_call({"SdmaWorkspaceManager::Init", __builtin_return_address(0)}, [&](Call& call) {
    workspace = new (make_workspace(call, call.device(), SdmaWorkspace::kBytes, {})) SdmaWorkspace;
  });
  return workspace;
}

void* create_urma_workspace(void* communicator, std::uint32_t rank, std::uint32_t ranks, void* buffer,
                            std::uint64_t bytes) {
  UrmaWorkspace* workspace = nullptr;
  host::hccl_call({"UrmaWorkspaceManager::Init", __builtin_return_address(0)}, [&](Call& call) {
    const auto group = host::communicators().at(communicator);
    const std::string objection = objection_to(call, *group, rank, ranks, buffer, bytes);
    // The exchange then fails on all ranks, so that none is left waiting.
    if (!objection.empty()) call.warn(objection);
    std::vector<host::SharedPlace> shared = group->share(call, objection.empty() ? buffer : nullptr);
    std::vector<fabric::Buffer*> peers;
    for (std::uint32_t peer = 0; peer < ranks; ++peer) {
      if (peer != rank) peers.push_back(shared[peer].buffer);
    }
    workspace = new (make_workspace(call, group->device(), sizeof(UrmaWorkspace), peers)) UrmaWorkspace;
    workspace->ranks = ranks;
    std::ranges::transform(shared, workspace->buffers.begin(), &host::SharedPlace::address);
  });
  return workspace;
}

void destroy_workspace(void* workspace) {
  const std::lock_guard guard(workspaces_mutex);
  const auto entry = workspaces().extract(workspace);
  if (entry.empty()) return;
  for (fabric::Buffer* buffer : entry.mapped().buffers) entry.mapped().device->release(*buffer);
}

}  // namespace tilepod::entry
