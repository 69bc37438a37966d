// The queues, which pass buffers from pipe to pipe behind flags.
#include "front/ascend_c/events.hpp"
#include "report/source_lines.hpp"

namespace tilepod::ascend_c {
namespace {

Buffer& buffer_numbered(Core& core, std::uint16_t number) {
  Buffer* buffer = State::of(core).find(number);
  if (buffer == nullptr) [[unlikely]]
    core.fail({Fault::Misuse, "the queue or TBuf has no memory", "call InitBuffer on it first"});
  return *buffer;
}

Buffer& buffer_of(Core& core, const Tensor& tensor) {
  Buffer* buffer = State::of(core).find(tensor.buffer);
  if (buffer == nullptr) [[unlikely]]
    core.fail({Fault::Misuse, "the tensor comes from no queue", "take it with AllocTensor or DeQue"});
  return *buffer;
}

Tensor tensor_in(const Buffer& buffer, std::uint16_t number) {
  return Tensor{buffer.address, buffer.bytes, buffer.position, ElementType::U8, false, false, number};
}

void refuse_if_freed(Core& core, const Buffer& buffer) {
  if (buffer.stage != Buffer::Stage::Freed) [[likely]]
    return;
  core.violate({Fault::UseAfterFree,
                fmt::format("{} is given a tensor that FreeTensor at {} has given back to its queue",
                            core.instruction(), report::line_of_call(buffer.freed_at)),
                "free a tensor once, after its last use"});
}

}  // namespace

void make_queue(uint16_t first, int count) {
  Buffer& queue = buffer_numbered(Core::calling("InitBuffer", TILEPOD_CALLER), first);
  queue.buffers = count;
  queue.next = 0;
  queue.queued.clear();
}

void place_buffer(uint16_t number, TPosition position, uint32_t address, uint32_t bytes) {
  Buffer& buffer = buffer_numbered(Core::calling("InitBuffer", TILEPOD_CALLER), number);
  buffer.address = address;
  buffer.bytes = bytes;
  buffer.position = position;
  buffer.stage = Buffer::Stage::New;
}

Tensor whole_buffer(uint16_t number) {
  return tensor_in(buffer_numbered(Core::calling("Get", TILEPOD_CALLER), number), number);
}

Tensor allocate_tensor(uint16_t first) {
  Core& core = Core::begin("AllocTensor", TILEPOD_CALLER);
  Buffer& queue = buffer_numbered(core, first);
  for (int tries = 0; tries < queue.buffers; ++tries) {
    const std::uint16_t number = first + queue.next;
    if (++queue.next == queue.buffers) queue.next = 0;
    Buffer& buffer = buffer_numbered(core, number);
    if (!buffer.is_idle()) continue;
    buffer.stage = Buffer::Stage::Allocated;
    settle_event(core, buffer.emptied);
    return tensor_in(buffer, number);
  }
  core.fail({Fault::Misuse,
             fmt::format("the queue has {} buffer{} and none is free, so the chip waits for ever", queue.buffers,
                         queue.buffers == 1 ? "" : "s"),
             "call FreeTensor on each tensor after its last use, or give InitBuffer more buffers"});
}

void enqueue(uint16_t first, Tensor tensor, HardEvent event, int depth) {
  Core& core = Core::begin("EnQue", TILEPOD_CALLER);
  Buffer& queue = buffer_numbered(core, first);
  refuse_if_freed(core, buffer_of(core, tensor));
  if (depth > 0 && std::ssize(queue.queued) >= depth) [[unlikely]] {
    core.violate({Fault::Misuse, fmt::format("the queue's depth is {}, and as many tensors are in it already", depth),
                  "call DeQue first, or raise the depth in the queue's type"});
  }
  queue.queued.emplace_back(tensor.buffer, raise_event(core, event));
}

Tensor dequeue(uint16_t first, uint16_t wanted) {
  Core& core = Core::begin("DeQue", TILEPOD_CALLER);
  auto& queued = buffer_numbered(core, first).queued;
  const auto oldest =
      std::ranges::find_if(queued, [wanted](const auto& one) { return wanted == kNoBuffer || one.first == wanted; });
  if (oldest == queued.end()) [[unlikely]] {
    core.fail({Fault::Misuse, queued.empty() ? "nothing is queued" : "the tensor is not in the queue",
               "call EnQue on this queue first, once for each DeQue"});
  }
  const std::uint16_t number = oldest->first;
  settle_event(core, oldest->second);
  queued.erase(oldest);
  return tensor_in(buffer_numbered(core, number), number);
}

void free_tensor(Tensor tensor, HardEvent event) {
  Core& core = Core::begin("FreeTensor", TILEPOD_CALLER);
  Buffer& buffer = buffer_of(core, tensor);
  if (buffer.stage == Buffer::Stage::Freed) return refuse_if_freed(core, buffer);
  buffer.stage = Buffer::Stage::Freed;
  buffer.freed_at = core.last_site();
  buffer.emptied = raise_event(core, event_between(destination_of(event), source_of(event)));
}

QueueCounts counts_of(uint16_t first) {
  const Buffer* queue = State::of(isa::calling_core("TQue", TILEPOD_CALLER)).find(first);
  if (queue == nullptr) return {};
  return {queue->buffers, static_cast<int>(queue->queued.size()),
          static_cast<int>(std::ranges::count_if(std::span(queue, queue->buffers), &Buffer::is_idle))};
}

}  // namespace tilepod::ascend_c
