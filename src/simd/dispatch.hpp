// Which instruction set the functions of this folder use. Until told otherwise, the best that the CPU has.
#pragma once

#include <string_view>
#include <vector>

namespace tilepod::simd {

/// The targets that this CPU can run, best first. The last is baseline.
std::vector<const char*> supported_targets();

/// Throws std::invalid_argument unless `name` is a supported target.
void select_target(std::string_view name);

/// Selects the target that TILEPOD_SIMD names, or the best one if it is unset or empty. Throws as select_target does.
void select_target_from_environment();

const char* target_name();

}  // namespace tilepod::simd
