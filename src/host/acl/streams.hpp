// Streams as hosts see them.
#pragma once

#include "host/call.hpp"
#include "runtime/stream.hpp"

namespace tilepod::host {

/// A place in a stream: after its task of this number.
struct StreamPoint {
  std::shared_ptr<runtime::Stream> stream;
  std::uint64_t task = 0;

  static StreamPoint end_of(const std::shared_ptr<runtime::Stream>& stream) { return {stream, stream->tasks_queued()}; }
  bool is_reached() const { return stream->has_finished(task); }
  std::string describe() const { return fmt::format("stream {}", stream->id().index); }
  void note_awaited(runtime::Actor& actor) const { stream->note_awaited(actor, task); }
};

/// A null handle stands for the default stream of the caller's device.
std::shared_ptr<runtime::Stream> stream_of(const Call& call, const void* handle);

/// For a stream that a library makes for itself.
void* open_stream(const Call& call);
/// Waits for its work first.
void close_stream(const Call& call, void* handle);

/// Throws CallError with `timeout_code` if `milliseconds` pass first. A negative number sets no limit.
void await_point(const Call& call, const StreamPoint& point, int milliseconds = -1, int timeout_code = 0);
/// Makes a stream wait for a point of another, which reports call `what`.
void hold_stream(const Call& call, runtime::Stream& waiter, const StreamPoint& point, const char* what);
bool query_point(const Call& call, const StreamPoint& point);
void await_all_streams(const Call& call, runtime::Device& device);
void await_all_devices(const Call& call);

}  // namespace tilepod::host
