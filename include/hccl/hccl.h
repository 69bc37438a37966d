/* The HCCL host interface. */
#pragma once

#include "hccl/hccl_comm.h"
