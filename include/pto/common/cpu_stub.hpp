// Programs for a CPU simulator include this for ACL and the device's built-in functions.
#pragma once

#include "acl/acl.h"
#include "tilepod/prelude.hpp"
