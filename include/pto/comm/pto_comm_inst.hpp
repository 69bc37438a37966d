// The communication instructions.
#pragma once

#include "pto/comm/async/async_transfers.hpp"
#include "pto/comm/collectives.hpp"
#include "pto/comm/signals.hpp"
#include "pto/comm/transfers.hpp"
#include "pto/instructions/memory.hpp"
