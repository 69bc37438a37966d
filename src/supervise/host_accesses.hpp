// Tells the checker of the loads and stores at which the page guards have stopped a host.
#pragma once

#include <ucontext.h>

namespace tilepod::supervise {

/// In the handler of SIGSEGV. True if the guards have caused it, and the access can be made again.
/// `find_site` gives the user's line, or null.
bool pass_guarded_access(const void* address, const ucontext_t& context, const void* (*find_site)());

}  // namespace tilepod::supervise
