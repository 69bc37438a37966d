// The pieces that the operators are made of, for kernels of your own.
#pragma once

#include "tilepod/ops/parts/batch_reducer.hpp"
#include "tilepod/ops/parts/copy.hpp"
#include "tilepod/ops/parts/counter_barrier.hpp"
#include "tilepod/ops/parts/mover.hpp"
#include "tilepod/ops/parts/packed.hpp"
#include "tilepod/ops/parts/ping_pong.hpp"
#include "tilepod/ops/parts/rank_barrier.hpp"
#include "tilepod/ops/parts/ready_queue.hpp"
#include "tilepod/ops/parts/reducer.hpp"
#include "tilepod/ops/parts/ub_plan.hpp"
#include "tilepod/ops/team.hpp"
