// The communicators that a kernel finds without being given them.
#include "front/ascend_c/call.hpp"

namespace tilepod::ascend_c {

void* hccl_context(uint32_t group) {
  Core& core = Core::calling("GetHcclContext", TILEPOD_CALLER);
  if (void* given = State::of(core).hccl_contexts.at(group)) return given;
  const auto& contexts = core.launch().connections->hccl_contexts;
  if (group < contexts.size()) return contexts[group].of_chip;
  if (group > 0) return nullptr;  // kernels ask for the second group whether or not they use it
  core.fail({Fault::Misuse, "the device had no communicator when the kernel was launched",
             "make one first, or give SetHcclContext what HcclAllocComResourceByTiling returns"});
}

void set_hccl_context(uint32_t group, void* context) {
  State::of(Core::calling("SetHcclContext", TILEPOD_CALLER)).hccl_contexts.at(group) = context;
}

const void* mesh_behind(const void* context) {
  Core& core = Core::calling("Hccl::Init", TILEPOD_CALLER);
  for (const auto& known : core.launch().connections->hccl_contexts) {
    if (context != known.mesh && context != known.of_chip) continue;
    if (known.mesh_is_whole) return known.mesh;
    core.fail({Fault::Misuse, "the communicator has more than the 64 ranks that an Hccl object serves",
               "read the windows from its HcclOpResParam"});
  }
  core.fail("{} is the context of no live communicator", context);
}

}  // namespace tilepod::ascend_c
