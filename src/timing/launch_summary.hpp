// What a report says of a launch, and of the traffic between ranks.
#pragma once

#include "timing/launch.hpp"
#include "timing/names.hpp"

namespace tilepod::timing {

report::KernelRun summary_of(const Launch& launch, const Catalogue& catalogue);

/// All but the traffic.
report::KernelDetails details_of(const Launch& launch, const chip::Chip& chip, const Names& names);

std::vector<report::Traffic> traffic_of(const RouteUses& routes, double duration, const Catalogue& catalogue);

}  // namespace tilepod::timing
