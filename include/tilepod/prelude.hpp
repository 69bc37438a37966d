// What every kernel file sees without including anything: the device compiler's types and built-in functions.
#pragma once

#include "tilepod/entry/launch.hpp"
#include "tilepod/intrinsics/pointers.hpp"
#include "tilepod/intrinsics/registers.hpp"
#include "tilepod/intrinsics/scalar.hpp"
#include "tilepod/intrinsics/synchronisation.hpp"
#include "tilepod/language.hpp"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
#include "tilepod/intrinsics/copies_950.hpp"
#include "tilepod/intrinsics/cube_950.hpp"
[[maybe_unused]] static const bool tilepod_built_for_a5 =
    ::tilepod::entry::note_architecture(::tilepod::entry::Architecture::A5);
#else
#include "tilepod/intrinsics/copies_910.hpp"
#include "tilepod/intrinsics/cube_910.hpp"
#include "tilepod/intrinsics/registers_910.hpp"
#include "tilepod/intrinsics/vector_910.hpp"
#endif

#ifdef __CPU_SIM
[[maybe_unused]] static const bool tilepod_built_for_cpu_simulator = ::tilepod::entry::allow_instructions_on_hosts();
#endif

#if defined(__PTO_AUTO__) && defined(__TILEPOD_VENDOR_PTO__)
#error "Automatic mode needs tilepod's own PTO headers; leave out --pto-headers"
#endif

// In a namespace of their own, they leave a program free to declare the same names.
using namespace tilepod::intrinsics;

#ifdef __TILEPOD_VENDOR_PTO__
#include "tilepod/vendor_pto.hpp"
#endif
