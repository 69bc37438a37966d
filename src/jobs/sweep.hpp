// Runs a program over ranks, blocks and named values.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "testkit/sweep.hpp"
#include "toolchain/installation.hpp"

namespace tilepod::jobs {

struct SweepOptions {
  std::vector<int> ranks{1, 2, 8};
  std::vector<int> blocks{1, 24};
  bool has_own_blocks = false;
  testkit::Words settings;
  std::optional<int> repeats;
  int seed = 0;
  std::string before;
  std::string after;
  std::string chip;
  double timeout_seconds = 600;
  bool skips_checker = false;
  bool predicts = false;  // in place of checking
  bool skips_data = false;
  std::string system;
  testkit::Words build_flags;
  testkit::Words command;
};

class Sweep {
 public:
  /// Throws UsageError unless the commands and the values name each other.
  Sweep(const toolchain::Installation& installation, const SweepOptions& options);

  /// Of all three commands, and the flags of the build.
  testkit::Words all_words() const;
  const std::vector<testkit::Rung>& rungs() const { return rungs_; }
  const std::vector<testkit::Point>& points() const { return points_; }
  /// Throws if the program does not build, which is no failing point.
  void build() const { steps_of(points_.front(), 0); }
  testkit::PointResult run_point(std::size_t number);

 private:
  testkit::Words main_step(const testkit::Point& point, int seed) const;
  std::array<testkit::Words, 3> steps_of(const testkit::Point& point, int seed) const;
  int run_step(testkit::Words words, bool has_report);
  std::pair<int, std::string> failure_of_program(int status) const;
  void run_once(testkit::PointResult& result, int seed);

  const toolchain::Installation& installation_;
  const SweepOptions& options_;
  testkit::Words command_;
  testkit::Words before_;
  testkit::Words after_;
  std::vector<testkit::Rung> rungs_;
  std::vector<testkit::Point> points_;
  std::filesystem::path log_;
  std::filesystem::path report_;
};

/// For a command that a sweep runs: when the present run began. Older outputs are another run's.
std::optional<std::filesystem::file_time_type> start_of_swept_run();

}  // namespace tilepod::jobs
