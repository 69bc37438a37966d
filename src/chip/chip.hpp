// What tilepod knows about a chip. The values are data: see share/tilepod/chips, and parameters.cpp for their units.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tilepod::chip {

inline constexpr int kTileBuffers = 7;                                                         // that a chip file sizes
inline constexpr std::array kChipNames = {"910b1", "910b2", "910b3", "910b4", "910c", "950"};  // the default first

/// docs/reference/model.md says what each of these does.
struct Speeds {
  double clock;
  double instruction_issue;
  double queue_depth;
  double scalar_branch;
  double scalar_access;

  double cube_rate_int8;
  double cube_rate_half;
  double cube_rate_float;
  double cube_start;
  double vector_start;
  double vector_operand;
  double vector_exp;
  double vector_divide;
  double vector_reduce;
  double vector_sort;
  double vector_gather;
  double bank_conflict;
  double l0a_rate;
  double l0b_rate;
  double l0_start;

  double transfer_issue;
  double ub_load_rate;
  double l1_load_rate;
  double l1_row;
  double ub_row;
  double store_rate;
  double fixpipe_rate;
  double store_latency;

  double l2_size;
  double l2_line;
  double l2_bandwidth;
  double l2_latency;
  double hbm_bandwidth;
  double hbm_write_cost;
  double hbm_latency;
  double hbm_line;
  double l1_hbm_line;
  double alignment;
  double misalignment_cost;
  double shared_line;
  double shared_hbm_line;

  double link_read_bandwidth;
  double link_write_bandwidth;
  double port_bandwidth;
  double link_latency;
  double dma_start;
  double dma_bandwidth;

  double atomic;
  double poll_interval;
  double poll_burst;
  double cache_clean;
  double core_flag;

  double kernel_start;
  double core_start;
  double mixed_start;
  double launch_call;
  double launch_latency;
  double sync_latency;
  double host_call;
  double host_copy_bandwidth;
};

inline constexpr std::array kKernelKinds = {"scalar", "vector", "cube", "communication", "fused"};

/// Of the model on one kind of kernel, when each measured kernel is left out of the fit.
struct Error {
  double median;
  double ninetieth_percentile;
  int rows;
  int kernels;
};

struct Chip {
  std::string name;
  std::string soc_name;
  bool is_a5;
  int cube_cores;
  int vector_cores;
  std::uint64_t memory_bytes;
  std::array<std::uint32_t, kTileBuffers> buffer_bytes;  // in the order of isa::Space
  int counter_tick_ns;
  Speeds speeds;
  /// By parameter: where its value is published, or a text that starts with "fitted" or "assumed".
  std::map<std::string, std::string> sources;
  /// By fitted parameter: where a fit starts, and stays unless the data move it. Without one, that is its value.
  std::map<std::string, double> priors;
  std::map<std::string, Error> errors;  // by kind of kernel
};

/// One of kChipNames, in any case, or the path of a chip file. Throws std::invalid_argument with the key and the
/// reason.
const Chip& chip_named(std::string_view name);

bool is_shipped(const std::string& name);

/// A chip file that has no base.
std::string file_text_of(const Chip& chip);

}  // namespace tilepod::chip
