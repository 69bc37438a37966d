// What `tilepod cc` turns the body of a `__global__` function into. A closure over the parameters calls the body;
// the host's copy of the file sends the closure's bytes, and the device's copy supplies the code that runs on them.
#pragma once

#include <typeinfo>

#include "tilepod/entry/launch.hpp"

namespace tilepod::entry {

/// Signatures print two lambdas alike, and 1 like 1U. Mangled names do not.
template <const KernelInfo* Kernel, class Closure>
__attribute__((always_inline)) inline const char* identity_of() {
#ifdef __cpp_rtti
  return typeid(Closure).name();
#else
  return Kernel->signature;
#endif
}

template <const KernelInfo* Kernel, bool ForVector, bool ForCube, class Closure>
struct KernelRegistration {
  static void run(void* arguments) {
    // On the stack the parameters are aligned and can live in registers, where no hook sees them.
    alignas(Closure) unsigned char closure[sizeof(Closure)];
    __builtin_memcpy(closure, arguments, sizeof(Closure));
    (*static_cast<Closure*>(static_cast<void*>(closure)))();
  }

  static void add() {
    const char* const identity = identity_of<Kernel, Closure>();
    if constexpr (ForVector) register_kernel(Kernel->unit, identity, CoreKind::Vector, run, busy_cores);
    if constexpr (ForCube) register_kernel(Kernel->unit, identity, CoreKind::Cube, run, busy_cores);
  }

#ifdef __TILEPOD_ASCEND_C__
  /// The driver writes this into the object, once it has seen what `run` calls.
  static inline volatile unsigned char busy_cores = kBusyVector | kBusyCube;
#else
  static constexpr unsigned char busy_cores = 0;
#endif

  // The driver tells this initialiser from the program's own by its priority, which is a reserved one. In a template,
  // clang keeps the priority only of a function, and g++ only of an object.
#ifdef __clang__
  __attribute__((constructor(98), used)) static void at_load() { add(); }
#else
  KernelRegistration() { add(); }
  static KernelRegistration at_load;
#endif
};

template <class... Parameters>
constexpr void check_parameters(const Parameters&... /*parameters*/) {
#ifdef __TILEPOD_STRICT__
  static_assert(((__is_trivial(Parameters) && __is_standard_layout(Parameters)) && ...),
                "A kernel's arguments must be plain old data, without constructors or default values [--strict]");
#endif
}

/// `ServesVector` and `ServesCube` say for which kinds of core this copy of the file supplies the code.
template <const KernelInfo* Kernel, bool ServesVector, bool ServesCube, class Closure>
__attribute__((always_inline)) inline void kernel_stub(const Closure& closure) {
  static_assert(Kernel->cube_cores <= 1 && Kernel->vector_cores <= 2 && Kernel->cube_cores + Kernel->vector_cores > 0,
                "__mix__(c, v) takes 0 or 1 cube cores and 0 to 2 vector cores, and at least one core");
  constexpr bool kForVector = ServesVector && Kernel->vector_cores > 0;
  constexpr bool kForCube = ServesCube && Kernel->cube_cores > 0;
  if constexpr (kForVector || kForCube) {
    static_cast<void>(&KernelRegistration<Kernel, kForVector, kForCube, Closure>::at_load);
  }
  launch(*Kernel, identity_of<Kernel, Closure>(), &closure, sizeof closure);
}

}  // namespace tilepod::entry
