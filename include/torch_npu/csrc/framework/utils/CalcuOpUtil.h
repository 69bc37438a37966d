// Extensions include this for OpCommand.
#pragma once

#include "torch_npu/csrc/framework/OpCommand.h"
