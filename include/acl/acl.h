/* The ACL host interface. */
#pragma once

#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

aclError aclInit(const char* config_path);
aclError aclFinalize(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
