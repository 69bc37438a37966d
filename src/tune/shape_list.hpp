// The shapes that a user names.
#pragma once

#include <filesystem>

#include "tune/problem.hpp"

namespace tilepod::tune {

/// `like` with the shape "MxNxK". Throws ops::Error.
Problem with_shape(Problem like, const std::string& shape);

/// A table with M, N and K in three columns or in one. A header may name and order the columns, and add dtype, layout_a
/// and layout_b. Throws std::invalid_argument with the line.
std::vector<Problem> read_shapes(const std::filesystem::path& file, const Problem& like);

}  // namespace tilepod::tune
