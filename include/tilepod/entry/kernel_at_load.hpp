// Apart from kernel_stub.hpp, since g++ forgets a priority that is precompiled.
#pragma once

#include "tilepod/entry/kernel_stub.hpp"

#ifndef __clang__
template <const tilepod::entry::KernelInfo* Kernel, bool ForVector, bool ForCube, class Closure>
tilepod::entry::KernelRegistration<Kernel, ForVector, ForCube, Closure>
    tilepod::entry::KernelRegistration<Kernel, ForVector, ForCube, Closure>::at_load __attribute__((init_priority(98)));
#endif
