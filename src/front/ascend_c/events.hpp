// The flags of TPipe's queues, and the ids that it hands out.
#pragma once

#include "front/ascend_c/call.hpp"

namespace tilepod::ascend_c {

/// Takes an id and sets it. Nothing for HardEvent::MAX.
PendingEvent raise_event(Core& core, HardEvent event);
/// Waits for it, gives its id back, and forgets it.
void settle_event(Core& core, PendingEvent& pending);
void drain(Core& core, isa::Origin origin);

}  // namespace tilepod::ascend_c
