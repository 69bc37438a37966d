/* Where the toolkit defines the ACL_ERROR_RT_ codes. */
#pragma once

#include "acl/acl_base.h"
