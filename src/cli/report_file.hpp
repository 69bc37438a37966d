// Where an output option such as --json sends its report.
#pragma once

#include <cstdint>
#include <filesystem>

#include "toolchain/arguments.hpp"

namespace tilepod::cli {

enum class ReportKind : std::uint8_t {
  Run,
  Check,
  Sarif,
  CheckJunit,
  Patch,
  Profile,
  Page,
  Trace,
  Comparison,
  Sweep,
  SweepJunit,
  Tuning,
  Benchmark,
  Validation,
  Chip
};

/// It replaces nothing but an earlier report of its kind, and that in one step. Members throw UsageError.
class ReportFile {
 public:
  /// Refuses at once what `write` would refuse, and a path among `inputs`. An empty path asks for no report. With "-"
  /// the report has standard output to itself, and all else goes to standard error.
  ReportFile(std::string flag, std::filesystem::path path, ReportKind kind, const toolchain::Arguments& inputs);

  bool is_wanted() const { return !path_.empty(); }
  void refuse_same_as(const ReportFile& other) const;
  void write(std::string_view report) const;

 private:
  bool is_stream() const;
  std::filesystem::path target() const;
  void check_replaceable() const;
  [[noreturn]] void fail(std::error_code error) const;

  std::string flag_;
  std::filesystem::path path_;
  ReportKind kind_;
  int standard_output_ = -1;
};

}  // namespace tilepod::cli
