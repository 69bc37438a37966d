// What the SDMA and URMA workspace managers have in common.
#pragma once

#include <cstdint>

namespace tilepod::entry {

#pragma GCC visibility push(default)
// A workspace is null if it could not be made.
void* create_sdma_workspace();
void* create_urma_workspace(void* communicator, std::uint32_t rank, std::uint32_t ranks, void* buffer,
                            std::uint64_t bytes);
void destroy_workspace(void* workspace);
#pragma GCC visibility pop

class WorkspaceOwner {
 public:
  WorkspaceOwner() = default;
  WorkspaceOwner(const WorkspaceOwner&) = delete;
  WorkspaceOwner& operator=(const WorkspaceOwner&) = delete;
  ~WorkspaceOwner() { Finalize(); }

  void* GetWorkspaceAddr() const { return workspace_; }
  void Finalize() {
    if (workspace_ != nullptr) destroy_workspace(workspace_);
    workspace_ = nullptr;
  }

 protected:
  void* workspace_ = nullptr;
};

}  // namespace tilepod::entry
