// The scalar unit's operations on global memory. None of them waits for a pipe before it acts.
#pragma once

#include <array>

#include "tilepod/isa/synchronisation.hpp"

namespace tilepod::isa {

/// Writes back and drops the core's cached copy of one line of global memory, or of all.
struct CleanCache {
  const void* address;
  bool is_whole_cache;
  Origin origin = Origin::Instruction;
};

/// Waits for the scalar unit's own accesses. It cleans no line.
struct Fence {
  bool orders_global = true;
  bool orders_ub = false;
  Origin origin = Origin::Instruction;
};

/// This and StoreWord move up to 8 bytes, past the cache.
struct LoadWord {
  const void* address;
  std::size_t bytes;
};

struct StoreWord {
  void* address;
  std::size_t bytes;
  std::uint64_t value;
};

/// Adds atomically, and gives the old value.
struct AddToWord {
  void* address;
  ElementType element;
  std::uint64_t value;
  bool needs_register = false;  // Register::ScalarAtomic must name the type
};

/// Writes a signal and its line, and only then drains the pipes. So it publishes nothing but the signal.
struct Notify {
  std::int32_t* signal;
  std::int32_t value;
  bool adds;
  bool is_bare = false;  // it only writes, and a set writes its line back
};

template <typename Value>
constexpr bool compares(Value actual, Comparison comparison, Value expected) {
  switch (comparison) {
    case Comparison::Eq:
      return actual == expected;
    case Comparison::Ne:
      return actual != expected;
    case Comparison::Gt:
      return actual > expected;
    case Comparison::Ge:
      return actual >= expected;
    case Comparison::Lt:
      return actual < expected;
    case Comparison::Le:
      return actual <= expected;
  }
  return false;
}

/// Compares every word of a tensor with a value, and gives whether all pass. Later work comes after their writers.
struct TestSignals {
  const std::int32_t* signals;
  std::array<std::int64_t, 5> shape;
  std::array<std::int64_t, 5> stride;
  Comparison comparison;
  std::int32_t value;
  bool waits;
  int awaited_rank = -1;  // if set, a deadlock's report names this rank instead of the word
};

/// Hands bytes of global memory to a DMA engine. Only AwaitDma orders the copy before anything.
struct PostDma {
  static constexpr int kQueueCountShift = 58;  // a handle's top bits tell how many queues share the copy

  const void* queue;  // its copies finish in order
  std::uint64_t handle;
  Address dst;  // 0 for a prefetch, which only brings the bytes into L2
  Address src;
  std::int64_t bytes;
  bool is_rdma = false;
};

/// Gives whether the copy and those before it in its queue are done.
struct AwaitDma {
  const void* queue;
  std::uint64_t handle;
  bool waits;
};

/// For the model: whether the core's later loads leave their lines out of L2.
struct SetCachePolicy {
  bool bypasses_l2;
};

}  // namespace tilepod::isa
