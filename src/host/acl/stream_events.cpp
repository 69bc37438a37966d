// ACL events: places in streams that hosts and other streams wait for, and take the time of.
#include "acl/acl_rt.h"
#include "host/acl/streams.hpp"
#include "host/handles.hpp"

namespace tilepod::host {
namespace {

struct Recording {
  StreamPoint point;
  fabric::Clock::time_point time;  // valid once the point is reached
};

/// What the call that made an event allows.
struct EventUses {
  bool can_hold_streams = true;
  bool has_time = true;
  bool can_be_reset = false;

  static EventUses with_flags(std::uint32_t flags, bool is_reusable) {
    const bool syncs = (flags & (ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL)) != 0;
    return {syncs, (flags & ACL_EVENT_TIME_LINE) != 0, syncs && !is_reusable};
  }
};

/// Waits refer to the recording that was the latest when they were made.
class StreamEvent {
 public:
  explicit StreamEvent(EventUses uses) : uses_(uses) {}

  const EventUses& uses() const { return uses_; }
  std::shared_ptr<Recording> latest() {
    const std::lock_guard guard(mutex_);
    return latest_;
  }
  void replace(std::shared_ptr<Recording> recording) {
    const std::lock_guard guard(mutex_);
    latest_ = std::move(recording);
  }

 private:
  EventUses uses_;
  std::mutex mutex_;
  std::shared_ptr<Recording> latest_;
};

Handles<StreamEvent>& stream_events() {
  static auto& table = Handles<StreamEvent>::make("event");
  return table;
}

aclError create_event(CallSite site, aclrtEvent* event, EventUses uses) {
  return acl_call(site, [&](Call&) {
    void*& handle = non_null(event, "event");
    handle = stream_events().add(std::make_shared<StreamEvent>(uses));
  });
}

aclError synchronize_event(CallSite site, aclrtEvent event, int milliseconds) {
  return acl_call(site, [&](Call& call) {
    if (const auto recording = stream_events().at(event)->latest()) {
      await_point(call, recording->point, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
    }
  });
}

bool is_complete(const Call& call, aclrtEvent event) {
  const auto recording = stream_events().at(event)->latest();
  return !recording || query_point(call, recording->point);
}

fabric::Clock::time_point time_of(aclrtEvent event, const char* which) {
  const auto source = stream_events().at(event);
  if (!source->uses().has_time)
    throw CallError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "the {} event was made without ACL_EVENT_TIME_LINE", which);
  const auto recording = source->latest();
  if (!recording) throw CallError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "the {} event was never recorded", which);
  if (!recording->point.is_reached()) {
    throw CallError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has not reached the {} event; synchronise it first",
                    recording->point.describe(), which);
  }
  return recording->time;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

aclError aclrtCreateEvent(aclrtEvent* event) { return create_event(TILEPOD_THIS_CALL, event, {}); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
  return create_event(TILEPOD_THIS_CALL, event, EventUses::with_flags(flags, false));
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
  return create_event(TILEPOD_THIS_CALL, event, EventUses::with_flags(flags, true));
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) { stream_events().take(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const auto target = stream_events().at(event);
    const auto recording = std::make_shared<Recording>();
    recording->point.stream = stream_of(call, stream);
    recording->point.task =
        recording->point.stream->enqueue(call.host(), [recording](runtime::Actor& runner, std::uint64_t) {
          recording->time = runner.is_timed() ? fabric::Clock::time_point(std::chrono::nanoseconds(runner.ask_clock()))
                                              : fabric::Clock::now();
        });
    target->replace(recording);
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    stream_of(call, stream);
    const auto target = stream_events().at(event);
    if (!target->uses().can_be_reset) {
      throw CallError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                      "only an event from aclrtCreateEventWithFlag with ACL_EVENT_SYNC can be reset");
    }
    target->replace(nullptr);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const auto waiter = stream_of(call, stream);
    const auto source = stream_events().at(event);
    if (!source->uses().can_hold_streams) {
      throw CallError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                      "a stream cannot wait for an event that was made without ACL_EVENT_SYNC");
    }
    const auto recording = source->latest();
    if (!recording) return call.warn("the event has not been recorded, so the stream does not wait");
    hold_stream(call, *waiter, recording->point, "an event");
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) { return synchronize_event(TILEPOD_THIS_CALL, event, -1); }

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) {
  return synchronize_event(TILEPOD_THIS_CALL, event, milliseconds);
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    non_null(status, "status") = is_complete(call, event) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    non_null(status, "status") =
        is_complete(call, event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) {
    const fabric::Clock::time_point started = time_of(start, "start");
    const std::chrono::duration<float, std::milli> elapsed = time_of(end, "end") - started;
    non_null(milliseconds, "milliseconds") = elapsed.count();
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
