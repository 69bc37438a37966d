// Compares two files or two folders, and words the result.
#pragma once

#include "testkit/mismatches.hpp"

namespace tilepod::testkit {

struct ComparisonOptions {
  std::optional<Type> type;
  Shape shape;  // rows and columns, or empty
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<std::filesystem::file_time_type> run_start;  // a result must not be older
  Progress progress;
  bool is_exact = false;
  bool may_be_empty = false;  // as the share of a rank that has no rows
};

struct Comparison {
  bool passes = true;
  std::string text;
};

/// Throws std::invalid_argument for what cannot be compared.
Comparison compare(const std::filesystem::path& actual, const std::filesystem::path& expected,
                   const ComparisonOptions& options);

}  // namespace tilepod::testkit
