// CMake files look for this header here, to tell that the toolkit has Ascend C.
#pragma once

#include "../../kernel_operator.h"
