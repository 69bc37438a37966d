// PyTorch's own operators and its memory, in the order of a stream.
#include <thread>

#include "host/acl/streams.hpp"
#include "tilepod/entry/python.hpp"

namespace tilepod::entry {
namespace {

using host::Call;

std::vector<events::Event> accesses_of(std::span<const Touched> touched) {
  std::vector<events::Event> accesses;
  for (const Touched& part : touched) {
    const fabric::Buffer* buffer = runtime::Pod::get().memory().find(part.data);
    if (buffer == nullptr || buffer->is_freed) continue;
    accesses.emplace_back(events::Access{part.is_written ? events::Use::Write : events::Use::Read,
                                         events::Space::Global, buffer->control->id, buffer->offset_of(part.data),
                                         part.run_bytes, part.runs, part.pitch});
  }
  return accesses;
}

void wake_watchers(std::span<const Touched> touched) {
  runtime::Pod& pod = runtime::Pod::get();
  for (const Touched& part : touched) {
    const fabric::Buffer* buffer = part.is_written ? pod.memory().find(part.data) : nullptr;
    if (buffer != nullptr && !buffer->is_freed)
      buffer->wake_watchers(part.data, (part.runs - 1) * part.pitch + part.run_bytes, pod.scheduler().job());
  }
}

}  // namespace

bool tilepod_is_checked() { return runtime::Pod::get().scheduler().job()->is_checked; }

bool tilepod_is_timed() { return runtime::Pod::get().scheduler().job()->is_timed; }

bool tilepod_await_stream(const char* name, void* stream, bool gives_way) {
  const Call call({name, __builtin_return_address(0)});
  const auto end = host::StreamPoint::end_of(stream_of(call, stream));
  call.host().await({.is_over = [&] { return end.is_reached(); },
                     .describe = [&] { return fmt::format("waits in {} for {}", name, end.describe()); },
                     .site = call.site(),
                     .is_poll = gives_way,
                     .stream = end.stream->id()});
  return end.is_reached();
}

int tilepod_note_operator(const OperatorTask* task) {
  const std::span touched(task->touched, task->count);
  wake_watchers(touched);
  if (runtime::Pod::get().scheduler().channel() == nullptr) return ACL_SUCCESS;
  return host::acl_call({task->name, __builtin_return_address(0)}, [&](Call& call) {
    call.host().emit(events::Operator{task->cast_bytes, task->cast_digest});
    if (call.host().is_checked()) stream_of(call, task->stream)->note_task_of_host(call.host(), accesses_of(touched));
  });
}

int tilepod_queue_operator(const OperatorTask* task, const char* (*run)(void* context), void* context) {
  return host::acl_call({task->name, __builtin_return_address(0)}, [&](Call& call) {
    const std::vector touched(task->touched, task->touched + task->count);
    call.host().emit(events::Operator{});
    stream_of(call, task->stream)->enqueue(call.host(), [=](runtime::Actor& runner, std::uint64_t) {
      const char* failure = nullptr;
      std::thread([&] { failure = run(context); }).join();  // a fiber's stack is too small for PyTorch's libraries
      if (failure != nullptr) return runtime::Pod::get().test_run().abandon(failure);
      for (const events::Event& access : accesses_of(touched)) runner.emit(access);
      wake_watchers(touched);
    });
  });
}

int tilepod_free_tensor(void* data, void* stream) {
  return host::acl_call({"PyTorch's allocator", __builtin_return_address(0)}, [&](Call& call) {
    fabric::Buffer* buffer = call.pod().memory().find(data);
    runtime::Device* owner = buffer != nullptr ? call.pod().owner_of(*buffer) : nullptr;
    if (owner == nullptr) return;  // a reset of the device has freed it
    const events::Allocation release{true, buffer->control->id, buffer->bytes, buffer->kind, buffer->rank, owner->id()};
    if (!call.host().is_checked()) {
      call.host().emit(release);
    } else if (stream != nullptr) {
      stream_of(call, stream)->note_task_of_host(call.host(), {release});
    }
    owner->release(*buffer);
  });
}

}  // namespace tilepod::entry
