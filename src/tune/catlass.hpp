// A configuration in CATLASS's words.
#pragma once

#include "tune/problem.hpp"

namespace tilepod::tune {

struct CatlassKernel {
  const char* name;
  const char* header;  // in catlass/gemm/kernel
  GemmFamily family;
  GemmPolicy policy;
  const char* host_needs;  // beyond what the basic kernel takes; empty for nothing

  /// Where its BlockMmad stands among its arguments.
  std::size_t block_index() const { return std::string_view(name) == "OptimizedMatmul" ? 2 : 0; }
  bool is_tla() const { return std::string_view(name).ends_with("Tla"); }
  std::string include() const { return std::string("catlass/gemm/kernel/") + header; }
};

/// Null if tilepod knows no such kernel of CATLASS's.
const CatlassKernel* catlass_kernel(std::string_view name);
const CatlassKernel* catlass_kernel(const GemmConfig& config);

/// What the kernel does for this problem that the model leaves out. Empty if there is nothing.
std::string unmodelled_work(const CatlassKernel& kernel, const Problem& problem);
/// The elements that an epilogue must take at a time: a vector core gets half the rows of a block.
inline int compute_length_for(const ops::TileShape& l1) { return (l1.m + 1) / 2 * l1.n; }

std::string policy_text(const Problem& problem, GemmPolicy policy);

/// The include, the aliases, and comments on what else must change.
std::string aliases_for(const Problem& problem, const GemmConfig& config);

}  // namespace tilepod::tune
