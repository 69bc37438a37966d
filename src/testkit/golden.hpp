// Writes a golden folder.
#pragma once

#include "testkit/mismatches.hpp"
#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Returns the number of files. No old file is touched until all new ones are whole. Throws std::exception.
std::size_t write_golden(const Recipe& recipe, const std::filesystem::path& folder, bool overwrites,
                         const Progress& progress);

}  // namespace tilepod::testkit
