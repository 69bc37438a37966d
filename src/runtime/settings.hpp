// What the environment tells a process about its job.
#pragma once

#include <optional>

#include "chip/chip.hpp"
#include "fabric/shared_file.hpp"

namespace tilepod::runtime {

/// Bytes of it are a NaN in every floating type.
inline constexpr int kPoison = 0xff;

/// What one process gets of this host's CPUs.
struct CpuShare {
  static CpuShare among(int local_ranks);

  int workers = 1;
  bool has_spare_cpus = false;
};

struct Settings {
  /// Throws std::invalid_argument, naming the variable.
  static Settings from_environment();

  const chip::Chip* chip = nullptr;  // null leaves the choice to the build
  std::optional<fabric::SharedName> job;
  int rank = 0;
  int world_size = 1;
  int world_size_in_job = 1;  // 1 until the ranks share a job
  int ranks_on_host = 0;      // 0 unless a launcher has told
  CpuShare cpu_share;
  double timeout_seconds = 0;
  bool wants_tcp = false;
  bool may_span_hosts = false;     // the user says so of ranks that no launcher started
  bool has_lost_observer = false;  // the tilepod that checks or profiles the job is on another host
  bool poisons = false;            // fresh memory
};

/// The page of the `tilepod run` above this process, if that is on this host.
std::optional<fabric::SharedName> supervised_job();

/// The value of a variable that must be a number from `least` to `most`. Throws std::invalid_argument.
std::optional<double> number_from_environment(const char* name, double least, double most);

}  // namespace tilepod::runtime
