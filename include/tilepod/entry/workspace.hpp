// What the SDMA and URMA workspace managers have in common.
#pragma once

#include "tilepod/entry/comm.hpp"

namespace tilepod::entry {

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
