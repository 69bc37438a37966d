// Short names for the tests' host code.
#pragma once

#include "tilepod/ops/device.hpp"

using tilepod::ops::clear;
using tilepod::ops::DeviceArray;
using tilepod::ops::download;
using tilepod::ops::upload;

#define CHECK(call) tilepod::ops::check(call, #call)
