// The golden files of AllToAllV, the grouped GEMM, and MoE dispatch and combine, in plain loops.
#pragma once

#include "testkit/mismatches.hpp"
#include "testkit/planned_file.hpp"
#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Of all ranks. They refer to the arguments.
std::vector<PlannedFile> uneven_files(const Recipe& recipe, const Progress& progress);

}  // namespace tilepod::testkit
