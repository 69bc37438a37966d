// asc_dump_gm and its kin, which print memory behind a pointer.
#pragma once

#include "kernel_operator.h"
