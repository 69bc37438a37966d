// In a kernel, printf puts the kind of core and the block in front of what it prints.
#pragma once

#include <stdio.h>

namespace cce {
using ::printf;
}
