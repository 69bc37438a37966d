// Puts a draft in the place of a golden folder, whole or not at all. These throw std::exception.
#pragma once

#include "testkit/recipe.hpp"

namespace tilepod::testkit {

/// Refuses a folder in which the recipe's files would replace something that they may not.
void check_replaceable(const Recipe& recipe, const std::filesystem::path& folder, bool overwrites);

/// `draft` lies on the folder's file system. The files of an earlier recipe go, and with them the results of its runs.
void move_into_place(const Recipe& recipe, const std::filesystem::path& draft, const std::filesystem::path& folder,
                     bool overwrites);

}  // namespace tilepod::testkit
