// The runtime's side of the package in python/. Calls that return a code fail as ACL's do.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace tilepod::entry {

/// `runs` stretches of a tensor's bytes, `pitch` apart.
struct Touched {
  const void* data;
  std::int64_t run_bytes;
  std::int64_t runs;
  std::int64_t pitch;
  bool is_written;
};

/// One of PyTorch's own operators, as a task of a stream.
struct OperatorTask {
  const char* name;
  void* stream;
  const Touched* touched = nullptr;
  std::size_t count = 0;
  std::int64_t cast_bytes = 0;  // if it changes a tensor's format
  std::uint64_t cast_digest = 0;
};

extern "C" {

// These do not start the pod, since launchers import PyTorch too.

/// From now on a fault or a deadlock ends the pod's work, and waits for `tilepod_take_fault`.
void tilepod_raise_faults();
/// Only such threads, and those that call the runtime, keep a job from being called deadlocked.
void tilepod_name_launching_thread(int thread);
/// Reports skip the lines of scripts in it.
void tilepod_hide_folder(const char* folder);
int tilepod_device_count();
bool tilepod_has_started();
/// Waits for the streams of all devices.
void tilepod_finish_streams();
/// The report on a fault, or null if there was none. The pod then works again.
const char* tilepod_take_fault();
/// Under `tilepod check`, the errors since the last call. Both texts last until the thread's next such call.
const char* tilepod_take_findings();

bool tilepod_is_checked();
bool tilepod_is_timed();
/// Waits for the stream's tasks, without ordering the host behind them. If `gives_way`, it returns false once only the
/// host could let them go on.
bool tilepod_await_stream(const char* name, void* stream, bool gives_way);
/// For an operator that the host has run after that wait.
int tilepod_note_operator(const OperatorTask* task);
/// Leaves it to the stream. `run` returns null, or the text of its failure.
int tilepod_queue_operator(const OperatorTask* task, const char* (*run)(void* context), void* context);
/// Frees device memory behind the tasks of `stream`. With no stream, those of all streams may still use it.
int tilepod_free_tensor(void* data, void* stream);
}

}  // namespace tilepod::entry
#pragma GCC visibility pop
