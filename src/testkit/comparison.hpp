// Compares two files or two folders, and words the result.
#pragma once

#include "report/json.hpp"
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
  report::Json arrays = report::Json::array();  // each pair that was compared

  std::string json() const;
};

/// In place of that, for what could not be compared.
std::string json_of_refusal(const std::string& cause);

/// Throws std::invalid_argument for what cannot be compared.
Comparison compare(const std::filesystem::path& actual, const std::filesystem::path& expected,
                   const ComparisonOptions& options);

}  // namespace tilepod::testkit
