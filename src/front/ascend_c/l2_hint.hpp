// Passes a GlobalTensor's SetL2CacheHint on to the model, for the loads of one call.
#pragma once

#include "front/ascend_c/call.hpp"

namespace tilepod::ascend_c {

class L2Hint {
 public:
  L2Hint(const Call& call, const Tensor& src) : call_(call), bypasses_(src.bypasses_l2) {
    if (bypasses_) call_.issue(isa::SetCachePolicy{true});
  }
  ~L2Hint() {
    if (bypasses_) call_.issue(isa::SetCachePolicy{false});
  }

 private:
  const Call& call_;
  bool bypasses_;
};

}  // namespace tilepod::ascend_c
