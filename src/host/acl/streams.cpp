#include "host/acl/streams.hpp"

#include "acl/acl_rt.h"
#include "host/handles.hpp"

namespace tilepod::host {
namespace {

Handles<runtime::Stream>& streams() {
  static auto& table = Handles<runtime::Stream>::make("stream");
  return table;
}

aclError create_stream(CallSite site, void** stream) {
  return acl_call(site, [&](Call& call) {
    void*& handle = non_null(stream, "stream");
    handle = open_stream(call);
  });
}

void finish_stream(const Call& call, const StreamPoint& end) {
  await_point(call, end);
  end.stream->device().forget_stream(*end.stream);
  end.stream->release(call.host());
}

aclError destroy_stream(CallSite site, void* handle) {
  return acl_call(site, [&](Call& call) { close_stream(call, handle); });
}

aclError synchronize_stream(CallSite site, void* handle, int milliseconds) {
  return acl_call(site, [&](Call& call) {
    await_point(call, StreamPoint::end_of(stream_of(call, handle)), milliseconds, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    call.refuse_if_abandoned();
  });
}

}  // namespace

std::shared_ptr<runtime::Stream> stream_of(const Call& call, const void* handle) {
  return handle != nullptr ? streams().at(handle) : call.device().default_stream();
}

void* open_stream(const Call& call) { return streams().add(call.device().create_stream()); }

void close_stream(const Call& call, void* handle) { finish_stream(call, StreamPoint::end_of(streams().take(handle))); }

void await_point(const Call& call, const StreamPoint& point, int milliseconds, int timeout_code) {
  const auto is_reached = [&] { return point.is_reached(); };
  if (milliseconds < 0) {
    call.await_stream(point.stream->id(), is_reached);
  } else {
    call.await(
        is_reached, [&] { return point.describe(); }, fabric::Clock::now() + std::chrono::milliseconds(milliseconds));
  }
  if (!point.is_reached()) {
    throw CallError(timeout_code, "{} has not finished after {} ms", point.describe(), milliseconds);
  }
  point.note_awaited(call.host());
  point.stream->device().collect();
}

void hold_stream(const Call& call, runtime::Stream& waiter, const StreamPoint& point, const char* what) {
  waiter.enqueue(call.host(), [point, what, is_retained = point.stream->retain(), name = call.name(),
                               site = call.site()](runtime::Actor& runner, std::uint64_t) {
    const auto describe = [&] { return fmt::format("waits in {} for {} of {}", name, what, point.describe()); };
    runner.await({[&] { return point.is_reached(); }, describe, site});
    point.note_awaited(runner);
    if (is_retained) point.stream->release(runner);
  });
}

bool query_point(const Call& call, const StreamPoint& point) {
  const bool is_reached = call.poll([&] { return point.is_reached(); }, [&] { return point.describe(); });
  if (is_reached) point.note_awaited(call.host());
  return is_reached;
}

void await_all_streams(const Call& call, runtime::Device& device) {
  for (const auto& stream : device.streams()) await_point(call, StreamPoint::end_of(stream));
}

void await_all_devices(const Call& call) {
  for (runtime::Device* device : call.pod().devices()) await_all_streams(call, *device);
}

#pragma GCC visibility push(default)
extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) { return create_stream(TILEPOD_THIS_CALL, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flags*/) {
  return create_stream(TILEPOD_THIS_CALL, stream);
}

int32_t rtStreamCreate(void** stream, int32_t /*priority*/) { return create_stream(TILEPOD_THIS_CALL, stream); }

aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(TILEPOD_THIS_CALL, stream); }

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const StreamPoint end = StreamPoint::end_of(streams().take(stream));
    call.host().take_turn();
    // Unfinished work stays with the device, so that a fault or a deadlock in it is still named.
    if (end.is_reached()) finish_stream(call, end);
  });
}

int32_t rtStreamDestroy(void* stream) { return destroy_stream(TILEPOD_THIS_CALL, stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize_stream(TILEPOD_THIS_CALL, stream, -1); }

int32_t rtStreamSynchronize(void* stream) { return synchronize_stream(TILEPOD_THIS_CALL, stream, -1); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds) {
  return synchronize_stream(TILEPOD_THIS_CALL, stream, milliseconds);
}

aclError aclrtSynchronizeDevice() {
  return acl_call(TILEPOD_THIS_CALL, [](Call& call) {
    await_all_streams(call, call.device());
    call.refuse_if_abandoned();
  });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const bool is_done = query_point(call, StreamPoint::end_of(stream_of(call, stream)));
    non_null(status, "status") = is_done ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* id) {
  return acl_call(TILEPOD_THIS_CALL,
                  [&](Call& call) { non_null(id, "id") = static_cast<int32_t>(stream_of(call, stream)->id().index); });
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr attribute, aclrtStreamAttrValue* value) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    stream_of(call, stream);
    if (attribute != ACL_STREAM_ATTR_FAILURE_MODE || non_null(value, "value").failureMode != ACL_STOP_ON_FAILURE)
      throw CallError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "tilepod's streams have one attribute: they stop on a failure");
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
