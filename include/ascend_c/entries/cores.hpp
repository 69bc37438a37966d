// The runtime's side of Ascend C's barriers and printing. A pipe that the core lacks makes a call do nothing.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::ascend_c {

// `tilepod cc` tells a kernel's kind by the names that its code uses in these three namespaces.
namespace on_vector {
extern const char mark;
}
namespace on_cube {
extern const char mark;
}
namespace on_both {
extern const char mark;
}

TILEPOD_INLINE void leave_mark(const char& mark) { asm("" : : "r"(&mark)); }
TILEPOD_INLINE void note_work_on_both() { leave_mark(on_both::mark); }

void barrier(pipe_t pipe);
void sync_all(bool vector_cores_only);
void signal_cores(int mode, pipe_t pipe, int id);
void await_cores(int mode, pipe_t pipe, int id);

void* hccl_context(uint32_t group);
void set_hccl_context(uint32_t group, void* context);
/// The same communicator's record in the layout of a mesh.
const void* mesh_behind(const void* context);
/// Stops the job.
[[noreturn]] void refuse_call(const char* name, const char* cause);

/// An argument of `printf`, in all the forms that a conversion may ask for.
struct Printed {
  template <typename Value>
  TILEPOD_INLINE Printed(Value value) : bytes(sizeof value) {
    if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
      integer = reinterpret_cast<int64_t>(value);
    } else if constexpr (std::is_floating_point_v<Value> || kIsOneOf<Value, Half, BFloat16>) {
      real = value;
    } else {
      integer = static_cast<int64_t>(value);
      real = static_cast<double>(integer);
    }
  }

  int64_t integer = 0;
  double real = 0;
  size_t bytes;
};

int print(const char* format, const Printed* values, size_t count);

}  // namespace tilepod::ascend_c
#pragma GCC visibility pop
