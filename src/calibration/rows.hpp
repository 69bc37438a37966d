// Measured times, each with the probe that runs the kernel it describes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "chip/chip.hpp"

namespace tilepod::calibration {

inline constexpr std::array kFamilies = {"memory", "atomics", "get", "gemm"};

struct Probe {
  std::string source;  // in share/tilepod/probes
  std::vector<std::string> flags;
  std::vector<std::int64_t> arguments;
  std::string chip;
  /// The time is the mean between pairs of the cores' clock reads, and not the kernel's.
  bool reads_clock = false;

  auto operator<=>(const Probe&) const = default;
};

struct Row {
  std::string family;
  std::string label;
  std::string shape;  // rows with the same are left out of a fit together
  std::string rival;  // rows with the same differ in a choice, whose better side the model should find
  double nanoseconds;
  Probe probe;
};

/// Reads those of memory.csv, atomics.csv, p2p_bandwidth.csv and gemm.csv that the folder has. It leaves out flagged
/// rows and those that no probe expresses. A row that names no known chip is taken for `own_chip`. Throws
/// std::invalid_argument.
std::vector<Row> read_rows(const std::filesystem::path& folder, const std::string& own_chip);

Probe atomics_probe(std::int64_t cores, std::int64_t stride, std::int64_t rounds, std::int64_t runs, std::string chip);

}  // namespace tilepod::calibration
