// What the kernels of one device can know of other ranks.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "fabric/window_parts.hpp"

namespace tilepod::shmem {
struct Instance;
}

namespace tilepod::runtime {

struct Connections {
  struct HcclContext {
    void* mesh;
    void* of_chip;  // in the layout that the chip's own kernels expect
    bool mesh_is_whole;
    bool was_asked_for = false;  // by HcclAllocComResourceByTiling; those come first
  };

  fabric::WindowLayout windows;  // its own and its peers'
  std::map<std::uint64_t, std::shared_ptr<const shmem::Instance>> shmem_instances;
  std::vector<HcclContext> hccl_contexts;
};

/// A launch keeps the connections that it was queued with.
class CurrentConnections {
 public:
  std::shared_ptr<const Connections> get() const {
    const std::lock_guard guard(mutex_);
    return current_;
  }

  template <typename Change>
  void change(Change change) {
    const std::lock_guard guard(mutex_);
    if (current_.use_count() > 1) current_ = std::make_shared<Connections>(*current_);
    change(*current_);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Connections> current_ = std::make_shared<Connections>();
};

}  // namespace tilepod::runtime
