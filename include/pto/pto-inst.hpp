// The whole PTO interface: tiles, tensors, events and instructions.
#pragma once

#include "pto/comm/pto_comm_inst.hpp"
#include "pto/common/debug.h"
#include "pto/common/unqualified_calls.hpp"
#include "pto/common/utils.hpp"
#include "pto/instructions/convolution.hpp"
#include "pto/instructions/cube.hpp"
#include "pto/instructions/indexed.hpp"
#include "pto/instructions/manual_pipes.hpp"
#include "pto/instructions/memory.hpp"
#include "pto/instructions/pipes.hpp"
#include "pto/instructions/prefetch.hpp"
#include "pto/instructions/sync_all.hpp"
#include "pto/instructions/tile_moves.hpp"
#include "pto/instructions/vector.hpp"

#ifdef __CPU_SIM
#include "pto/common/cpu_stub.hpp"
#endif
