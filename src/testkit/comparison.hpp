// Compares two files or two folders, and words the result.
#pragma once

#include "testkit/mismatches.hpp"

namespace tilepod::testkit {

struct ComparisonOptions {
  std::optional<Type> type;
  Shape shape;  // rows and columns, or empty
  std::optional<double> absolute;
  std::optional<double> relative;
  Progress progress;
};

struct Comparison {
  bool passes = true;
  std::string text;
};

/// Throws std::invalid_argument for what cannot be compared.
Comparison compare(const std::filesystem::path& actual, const std::filesystem::path& expected,
                   const ComparisonOptions& options);

}  // namespace tilepod::testkit
