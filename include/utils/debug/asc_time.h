// In a kernel, clock() reads the chip's system counter.
#pragma once

#include <time.h>
