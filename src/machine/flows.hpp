// Tells the checker which elements of a source have a part in which elements of a result.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

using events::Reach;

void report_matrices(Core& core, const Region& dst, const Region& src, Reach reach, int group);

/// A step that reports one flow must report all. With Reach::SamePlace, `group` columns of `src` make one of `dst`.
inline void report_flow(Core& core, const Region& dst, const Region& src, Reach reach = Reach::SamePlace,
                        int group = 1) {
  if (core.is_checked()) [[unlikely]]
    report_matrices(core, dst, src, reach, group);
}

}  // namespace tilepod::machine
