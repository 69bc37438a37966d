// Extensions include this for NPU_CHECK_ERROR.
#pragma once

#include "torch_npu/csrc/core/npu/NPUFunctions.h"
