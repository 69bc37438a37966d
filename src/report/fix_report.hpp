// What `check --fix` has mended, and what it has not.
#pragma once

#include <optional>

#include "report/finding.hpp"
#include "report/status.hpp"

namespace tilepod::report {

struct FixReport {
  /// The first line of the patch file, which `patch` skips.
  static constexpr std::string_view kFirstLine = "Checked by tilepod check --fix, for patch -p0\n";

  struct Insertion {
    SourceLine line;
    bool is_after;
    std::string code;
  };
  struct Left {
    Finding finding;
    std::string reason;
  };

  std::size_t found = 0;
  std::string patch = {};
  std::vector<Insertion> insertions = {};
  std::vector<Left> left = {};    // what the check of the patched copy still finds
  Status ending = Status::Clean;  // of that run
  // Predicted for the kernels, in nanoseconds.
  std::optional<double> time_with = {};
  std::optional<double> time_without = {};

  /// `patch_file` is already quoted for the shell.
  std::string text(const std::string& patch_file) const;
};

}  // namespace tilepod::report
