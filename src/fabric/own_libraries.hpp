#pragma once

#include <string>

namespace tilepod::fabric {

/// dlopen of a library that lies beside the runtime. Its run path would not serve under AddressSanitizer, whose dlopen
/// hides the caller.
void* load_own_library(const std::string& name, int flags);

}  // namespace tilepod::fabric
