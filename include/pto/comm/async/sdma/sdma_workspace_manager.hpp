// The host's owner of the device memory that SDMA sessions need.
#pragma once

#include "acl/acl.h"
#include "pto/comm/async/sdma/sdma_types.hpp"
#include "pto/common/type.hpp"
#include "tilepod/entry/workspace.hpp"

namespace pto::comm::sdma {

class SdmaWorkspaceManager : public tilepod::entry::WorkspaceOwner {
 public:
  TILEPOD_INLINE bool Init() {
    if (workspace_ == nullptr) workspace_ = tilepod::entry::create_sdma_workspace();
    return workspace_ != nullptr;
  }
};

}  // namespace pto::comm::sdma
