// Times a fused operator of the library with the model, without running a kernel.
#pragma once

#include "chip/system.hpp"
#include "tilepod/ops/fused/defaults.hpp"
#include "tune/problem.hpp"

namespace tilepod::tune {

using ops::internal::FusedPlan;
using ops::internal::Fusion;

/// In the order of the enumeration.
inline const std::vector<std::string> kFusionNames = {"gemm_allreduce", "gemm_reducescatter", "allgather_gemm"};

struct FusedProblem : Problem {
  Fusion fusion;
  int ranks;
  chip::System system;

  /// Fills in the defaults. Throws ops::Error for what does not fit.
  FusedPlan plan(const ops::FusedConfig& config) const {
    return ops::internal::plan_fusion(fusion, *this, config, in_bytes(), ranks, cube());
  }
};

/// In nanoseconds, with a cold L2.
double predict(const FusedProblem& problem, const FusedPlan& plan);

}  // namespace tilepod::tune
