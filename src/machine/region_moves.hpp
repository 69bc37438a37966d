// Copies between regions, here or on another host.
#pragma once

#include "machine/region.hpp"

namespace tilepod::machine {

/// Under --no-data, all but small regions are left as they are. Small ones may hold what steers a kernel.
bool is_skipped(const Region& region);

/// These take regions of one shape, which may overlap. A copy moves bits, whatever the types.
void copy_region(const Region& dst, const Region& src);
void convert_region(const Region& dst, const Region& src, bool relu = false);
/// Combines atomically into global memory, converting first if the source is an accumulator of another type.
void combine_into_region(isa::Combination how, const Region& dst, const Region& src, bool relu = false);

}  // namespace tilepod::machine
