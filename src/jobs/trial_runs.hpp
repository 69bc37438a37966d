// Builds and runs the copy in which `check --fix` tries its insertions. Its output goes to a file.
#pragma once

#include "jobs/check.hpp"
#include "mend/project.hpp"
#include "ordering/surplus.hpp"

namespace tilepod::jobs {

/// So that the findings of runs in different folders can be compared.
report::CheckReport with_absolute_paths(report::CheckReport report);

class TrialRuns {
 public:
  using UseTraces = std::function<void(const ordering::Traces& traces, const ordering::Locate& locate)>;

  /// `build_command` is empty for a source file. Until `build`, the runs are of the user's own program.
  TrialRuns(const toolchain::Installation& installation, CheckOptions options, std::string build_command);

  mend::Project& project() { return project_; }
  /// False if the copy does not build.
  bool build();
  void use_original() { options_.run = original_, runs_in_copy_ = false; }
  /// The first error in what the last build or run has printed, or else its last line.
  std::string complaint() const;

  report::CheckReport check();
  void trace(std::uint64_t blocks, bool passes_lone_waits, const UseTraces& use);
  /// The time of the kernels on the rank where that is longest, in nanoseconds. Nothing if the program fails.
  std::optional<double> predict();

 private:
  class Muffled;

  void clean_up() const { std::filesystem::remove_all(project_.scratch()); }

  const toolchain::Installation& installation_;
  CheckOptions options_;
  RunOptions original_;
  std::string build_command_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();
  mend::Project project_;
  std::filesystem::path output_ = project_.scratch() / "output";
  bool runs_in_copy_ = false;
};

}  // namespace tilepod::jobs
