// The chip divides integers by zero without a fault, and so does AArch64. x86-64 has to be helped on.
#pragma once

#include <ucontext.h>

namespace tilepod::supervise {

/// Steps over the division that has raised SIGFPE. The quotient has all bits set, and the remainder is the dividend.
/// False if the instruction is another.
bool finish_division(ucontext_t& context);

}  // namespace tilepod::supervise
