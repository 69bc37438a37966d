// The runtime's side of TPipe and its queues, and of what else a core keeps for Ascend C.
#pragma once

#include "ascend_c/entries/tensor.hpp"
#include "ascend_c/parameters/copies.hpp"

#pragma GCC visibility push(default)
namespace tilepod::ascend_c {

using AscendC::HardEvent;
using AscendC::TPosition;

/// Returns a number by which the pipe's destructor knows it.
uint32_t begin_pipe();
enum class Ending : uint8_t { Destroy, WithoutBarrier, Reset };
void end_pipe(Ending ending);
void end_pipe_if_live(uint32_t number);
/// The number of the latest pipe, or null.
uint32_t* latest_pipe();

/// Hands out `bytes` of a position, and gives their address.
uint32_t reserve(TPosition position, uint32_t bytes);
/// What is left of a position. It stays free.
Tensor unreserved(TPosition position);
/// Gives the first of as many new buffers, which have no place yet. Those of pools do not count towards the limit.
uint16_t add_buffers(int count, bool are_of_pool);
void make_queue(uint16_t first, int count);
void place_buffer(uint16_t buffer, TPosition position, uint32_t address, uint32_t bytes);
/// Stops the job if a pool is to hand out more than it has.
void check_pool(uint32_t bytes, uint32_t most_bytes, int buffers, int most_buffers);
/// Waits for the events of freed buffers.
void settle_buffers(uint16_t first, int count, bool drains);
Tensor whole_buffer(uint16_t buffer);

// A queue goes by its first buffer.
Tensor allocate_tensor(uint16_t queue);
void enqueue(uint16_t queue, Tensor tensor, HardEvent event, int depth);
/// `buffer` is that of the tensor which a queue of depth 0 is given.
Tensor dequeue(uint16_t queue, uint16_t buffer);
void free_tensor(Tensor tensor, HardEvent event);
struct QueueCounts {
  int buffers;
  int queued;
  int idle;
};
QueueCounts counts_of(uint16_t queue);

int take_event_id(HardEvent event, bool keeps);
void release_event_id(HardEvent event, int id);
void set_event(HardEvent event, int id);
void await_event(HardEvent event, int id);

int32_t& tag_of(uint16_t buffer);
/// A tensor holds only the number of its shape.
uint16_t keep_shape(const AscendC::ShapeInfo& shape);
AscendC::ShapeInfo shape_numbered(uint16_t number);

/// Where the scalar unit finds `bytes` at the start of a tensor, once the compiler's flags have been waited for.
void* reach_element(Tensor tensor, uint32_t bytes, bool may_write);

/// The calling core's copy of a variable, which starts as `first` is.
void* copy_for_this_core(const void* first, size_t bytes) __attribute__((const));

template <typename T>
TILEPOD_INLINE T& of_this_core(T& variable) {
  return *static_cast<T*>(copy_for_this_core(&variable, sizeof(T)));
}

struct Workspaces {
  uint8_t* system = nullptr;
  uint8_t* spill = nullptr;
};
Workspaces& workspaces() __attribute__((const));

inline constexpr uint32_t kSystemWorkspaceBytes = 16 << 20;

}  // namespace tilepod::ascend_c
#pragma GCC visibility pop
