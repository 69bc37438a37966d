// Runs an extension's launch as an operator.
#pragma once

#include <functional>
#include <string>

#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
 public:
  static void RunOpApi(const std::string& name, const PROC_FUNC& launch, bool synchronises = false) {
    const int result = launch();
    c10_npu::internal::backend().raise_fault();
    TORCH_CHECK(result == ACL_SUCCESS, name, " fails with ", result);
    if (synchronises) c10_npu::getCurrentNPUStream().synchronize();
  }
  static void RunOpApiV2(const std::string& name, const PROC_FUNC& launch, bool synchronises = false) {
    RunOpApi(name, launch, synchronises);
  }

  OpCommand& Name(std::string name) {
    name_ = std::move(name);
    return *this;
  }
  OpCommand& SetCustomHandler(PROC_FUNC launch) {
    launch_ = std::move(launch);
    return *this;
  }
  void Run() const {
    TORCH_CHECK(launch_, name_, " has no custom handler, and tilepod has none of the vendor's operators");
    RunOpApi(name_, launch_);
  }

 private:
  std::string name_;
  PROC_FUNC launch_;
};

}  // namespace at_npu::native
