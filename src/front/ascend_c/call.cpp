#include "front/ascend_c/call.hpp"

namespace tilepod::ascend_c {

const char on_vector::mark = 0;
const char on_cube::mark = 0;
const char on_both::mark = 0;

void note_skipped(bool is_for_cube, const char* name, const void* site) {
  Core& core = Core::calling(name, site);
  const entry::KernelInfo& kernel = core.launch().kernel;
  if ((is_for_cube ? kernel.cube_cores : kernel.vector_cores) > 0) return;
  core.warn({Fault::Misuse,
             fmt::format("{} does nothing, since it is for {} cores and {} has none", name,
                         is_for_cube ? "cube" : "vector", core.launch().name()),
             "mark the kernel __mix__(1, 2), or leave its kind to the compiler"});
}

void Call::refuse_place(const Tensor& tensor, const char* role, const char* allowed) const {
  if (!exists(tensor))
    core.fail({Fault::Misuse, fmt::format("{} has no memory", role), "take it from a queue or a TBuf first"});
  core.fail("{} lies in {}, but must lie in {}", role, name_of(tensor.space()), allowed);
}

void refuse_type(const Call& call, const Tensor& tensor, Types types) {
  std::vector<const char*> names;
  for (int element = 0; types >> element != 0; ++element) {
    if ((types >> element & 1) != 0) names.push_back(name_of(ElementType(element)));
  }
  call.core.fail("it is given {}, but on the {} it takes {}", type_of(tensor), call.core.chip().name,
                 fmt::join(names, ", "));
}

}  // namespace tilepod::ascend_c
