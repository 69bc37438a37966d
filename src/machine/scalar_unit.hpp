// The loads and stores of a kernel's own C++ code.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

/// Called before an access to global memory or to one of the core's buffers. Out of line, so that the hooks need no
/// frame.
[[gnu::noinline]] void access_global(Core& core, const void* address, std::size_t bytes, Use use,
                                     events::ScalarPath path, const void* site);
[[gnu::noinline]] void access_buffer(Core& core, const void* address, std::size_t bytes, Use use,
                                     events::ScalarPath path, const void* site);

/// For an instruction that has a dcci inside.
void clean_line(Core& core, const void* address, isa::Origin origin = isa::Origin::Instruction);

inline void access_any(Core& core, const void* address, std::size_t bytes, Use use, events::ScalarPath path,
                       const void* site) {
  if (core.memory().contains(address)) {
    access_global(core, address, bytes, use, path, site);
  } else if (core.distance_from_ub(address) < runtime::kCoreMemoryBytes) {
    access_buffer(core, address, bytes, use, path, site);
  }
}

[[gnu::noinline]] void make_way_and_access(Core& core, const void* address, std::size_t bytes, Use use,
                                           events::ScalarPath path, const void* site);

/// Called before every access. Most are to the stack, and cost only this.
inline void before_access(const volatile void* at, std::size_t bytes, Use use, events::ScalarPath path,
                          const void* site) {
  Core* core = Core::current();
  if (core == nullptr) return;
  const void* address = const_cast<const void*>(at);
  if (core->spend_on_access()) [[unlikely]]
    return make_way_and_access(*core, address, bytes, use, path, site);
  access_any(*core, address, bytes, use, path, site);
}

}  // namespace tilepod::machine
