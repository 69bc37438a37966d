// The whole PTO interface: tiles, tensors, events and instructions.
#pragma once

#include "pto/comm/pto_comm_inst.hpp"
#include "pto/instructions/cube.hpp"
#include "pto/instructions/memory.hpp"
#include "pto/instructions/vector.hpp"
