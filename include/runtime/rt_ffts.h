/* Where the toolkit declares rtGetC2cCtrlAddr. */
#pragma once

#include "runtime/rt.h"
