#include "host/acl/devices.hpp"

#include "acl/acl.h"
#include "host/acl/streams.hpp"
#include "host/handles.hpp"

namespace tilepod::host {
namespace {

std::atomic<bool> is_initialised = false;

/// A context only names a device: all contexts of a device share its streams and memory.
struct Context {
  int device;
  bool is_default;
};

Handles<Context>& contexts() {
  static auto& table = Handles<Context>::make("context");
  return table;
}

thread_local void* current_context = nullptr;  // null for the device's default one

void make_current(const Call& call, runtime::Device& device, void* context) {
  call.host().set_device(&device);
  current_context = context;
  note_latest_device(device.id());
}

aclError set_device(CallSite site, int id) {
  return acl_call(site, [&](Call& call) {
    runtime::Device& device = device_numbered(id);
    ++device.users;
    make_current(call, device, nullptr);
  });
}

enum class Reset : std::uint8_t { OneReference, AllReferences };

aclError reset_device(CallSite site, int id, Reset reset = Reset::OneReference) {
  return acl_call(site, [&](Call& call) {
    runtime::Device& device = device_numbered(id);
    if (reset == Reset::AllReferences) device.users = 1;
    const int references = device.users > 0 ? device.users-- : 0;
    if (references > 1) return;
    await_all_streams(call, device);
    if (references == 1) device.reset();
    if (call.host().device() == &device) call.host().set_device(nullptr);
  });
}

}  // namespace

runtime::Device& device_numbered(int id) {
  runtime::Pod& pod = runtime::Pod::get();
  if (id < 0 || id >= pod.device_count()) {
    throw CallError(ACL_ERROR_RT_INVALID_DEVICEID, "there is no device {}; the pod has devices 0 to {}", id,
                    pod.device_count() - 1);
  }
  return pod.device(id);
}

#pragma GCC visibility push(default)
extern "C" {

aclError aclInit(const char* /*config_path*/) {
  const Call call(TILEPOD_THIS_CALL);
  return is_initialised.exchange(true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize() {
  return acl_call(TILEPOD_THIS_CALL, [](Call& call) {
    await_all_devices(call);
    is_initialised = false;
  });
}

aclError aclrtSetDevice(int32_t device) { return set_device(TILEPOD_THIS_CALL, device); }

int32_t rtSetDevice(int32_t device) { return set_device(TILEPOD_THIS_CALL, device); }

aclError aclrtResetDevice(int32_t device) { return reset_device(TILEPOD_THIS_CALL, device); }

aclError aclrtResetDeviceForce(int32_t device) { return reset_device(TILEPOD_THIS_CALL, device, Reset::AllReferences); }

int32_t rtDeviceReset(int32_t device) { return reset_device(TILEPOD_THIS_CALL, device); }

aclError aclrtGetDevice(int32_t* device) {
  // Programs ask this to learn whether they have a device, so the answer "none" is not worth a warning.
  if (runtime::HostThread::current().device() == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { non_null(device, "device") = call.device().id(); });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) { non_null(count, "count") = call.pod().device_count(); });
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) { non_null(mode, "mode") = ACL_HOST; });
}

const char* aclrtGetSocName() { return runtime::Pod::get().chip().soc_name.c_str(); }

const char* aclGetRecentErrMsg() {
  runtime::HostThread::CallHistory& history = runtime::HostThread::current().history();
  return std::exchange(history.has_untold_failure, false) ? history.failure.c_str() : nullptr;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  if (level != ACL_RT_THREAD_LEVEL) return ACL_ERROR_INVALID_PARAM;
  return std::exchange(runtime::HostThread::current().history().last_error, ACL_SUCCESS);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
  return level == ACL_RT_THREAD_LEVEL ? runtime::HostThread::current().history().last_error : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    runtime::Device& chosen = device_numbered(device);
    void*& handle = non_null(context, "context");
    handle = contexts().add(std::make_shared<Context>(Context{device, false}));
    make_current(call, chosen, handle);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) {
    contexts().take(context);
    if (current_context == context) current_context = nullptr;
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return acl_call(TILEPOD_THIS_CALL,
                  [&](Call& call) { make_current(call, device_numbered(contexts().at(context)->device), context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  if (runtime::HostThread::current().device() == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  return acl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const int id = call.device().id();
    void*& handle = non_null(context, "context") = current_context;
    const auto is_default = [id](const Context& other) { return other.is_default && other.device == id; };
    if (handle == nullptr) handle = contexts().find_if(is_default);
    if (handle == nullptr) handle = contexts().add(std::make_shared<Context>(Context{id, true}));
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
