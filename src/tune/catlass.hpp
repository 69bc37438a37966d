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

  std::string include() const { return std::string("catlass/gemm/kernel/") + header; }
};

/// Null if tilepod knows no such kernel of CATLASS's.
const CatlassKernel* catlass_kernel(std::string_view name);
const CatlassKernel* catlass_kernel(const GemmConfig& config);

std::string policy_text(const Problem& problem, GemmPolicy policy);

/// The include, the aliases, and comments on what else must change.
std::string aliases_for(const Problem& problem, const GemmConfig& config);

}  // namespace tilepod::tune
