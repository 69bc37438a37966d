// Writes the files of a golden folder.
#pragma once

#include "testkit/mismatches.hpp"
#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Makes the folder `draft`. Messages speak of `folder`, which it is to become. Throws std::exception.
void write_golden(const Recipe& recipe, const std::filesystem::path& draft, const std::filesystem::path& folder,
                  const Progress& progress);

}  // namespace tilepod::testkit
