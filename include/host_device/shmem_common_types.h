// SHMEM's types, under the name by which programs include them.
#pragma once

#include "shmem/types.hpp"
