// Counts the cycles between two places of a kernel, on the rank that SHMEM_CYCLE_PROF_PE names.
#pragma once

#include "shmem.h"

#define SHMEMI_PROF_START(frame) ::tilepod_in_macros::shmem::count_cycles(frame, true)
#define SHMEMI_PROF_END(frame) ::tilepod_in_macros::shmem::count_cycles(frame, false)
