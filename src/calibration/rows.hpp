// Measured times, each with the program that runs the kernel it describes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "chip/chip.hpp"

namespace tilepod::calibration {

inline constexpr std::array kFamilies = {"memory", "copy", "vector", "kernels", "atomics",
                                         "get",    "gemm", "moe",    "runs"};
/// The kind of a row that times a single instruction, beside chip::kKernelKinds.
inline constexpr std::string_view kInstruction = "instruction";

struct Probe {
  std::string source{};  // in share/tilepod/probes
  std::vector<std::string> flags{};
  std::vector<std::int64_t> arguments{};
  std::string chip;
  double clock = 0;  // in MHz, if it is not the chip's
  int ranks = 0;
  std::string system{};
  // Of a user's program, which has no source.
  std::string command{};
  std::filesystem::path folder{};
  bool needs_data = false;

  /// The chip, with the clock that it had when the row was measured.
  chip::Chip measured_chip() const;
  auto operator<=>(const Probe&) const = default;
};

/// What was timed.
struct Stopwatch {
  enum Kind : std::uint8_t {
    Device,
    Host,  // from before the launch until the wait for it has ended
    Core,  // the mean between pairs of the cores' clock reads
  };

  Kind kind = Device;
  // Of each rank's launches, from 1 on or from -1 back.
  int first_launch = -1;
  int last_launch = -1;
  /// How many times the probe's work the measured kernel does.
  double factor = 1;
  /// Whose launches alone count, or -1 for all ranks.
  int rank = -1;

  auto operator<=>(const Stopwatch&) const = default;
};

struct Row {
  std::string family;
  std::string kernel;  // rows with the same are left out of a fit together
  std::string kind;
  std::string label;
  std::string rival;  // rows with the same differ in a choice, whose better side the model should find
  double nanoseconds;
  Probe probe;
  Stopwatch stopwatch{};
  /// Its probe only resembles the measured kernel, so it is predicted and never fitted to.
  bool is_stand_in = false;
};

/// Reads the tables of docs/reference/model.md that the folder has. It leaves out flagged rows and those that no probe
/// expresses. A row that names no known chip is taken for `own_chip`. Throws std::invalid_argument.
std::vector<Row> read_rows(const std::filesystem::path& folder, const std::string& own_chip);

Probe atomics_probe(std::int64_t cores, std::int64_t stride, std::int64_t rounds, std::int64_t runs, std::string chip);

}  // namespace tilepod::calibration
