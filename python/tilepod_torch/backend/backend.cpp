// The interfaces through which PyTorch, extensions and the package reach the device.
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "devices.hpp"
#include "formats.hpp"
#include "generators.hpp"
#include "memory.hpp"
#include "storage_operators.hpp"
#include "tilepod/entry/python.hpp"
#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace tilepod::npu {
namespace {

struct Backend final : c10_npu::internal::Backend {
  c10::DeviceType type() const override { return kNpu; }
  c10::DeviceIndex deviceCount() const noexcept override {
    return static_cast<c10::DeviceIndex>(std::min(entry::tilepod_device_count(), 127));
  }
  c10::Device getDevice() const override { return current_device(); }
  void setDevice(c10::Device device) const override { set_device(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    try {
      set_device(device);
    } catch (const c10::Error& error) {
      TORCH_WARN(error.what_without_backtrace());
    }
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device before = current_device();
    set_device(device);
    return before;
  }
  void synchronizeDevice(c10::DeviceIndex device) const override {
    const c10::DeviceGuard guard({kNpu, device});
    check(aclrtSynchronizeDevice());
  }

  c10::Stream getStream(c10::Device device) const override { return current_stream(device); }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, current_stream(device).device());
  }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override { return pooled_stream(device); }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*is_urgent*/) const override {
    return pooled_stream(device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    const c10::Stream before = current_stream(stream.device());
    set_stream(stream);
    return before;
  }
  bool queryStream(const c10::Stream& stream) const override {
    aclrtStreamStatus status{};
    check(aclrtStreamQuery(handle_of(stream), &status));
    raise_fault();
    return status == ACL_STREAM_STATUS_COMPLETE;
  }
  void synchronizeStream(const c10::Stream& stream) const override { check(aclrtSynchronizeStream(handle_of(stream))); }
  void recordDataPtrOnStream(const c10::DataPtr& pointer, const c10::Stream& stream) const override {
    device_allocator().recordStream(pointer, stream);
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) check(aclrtCreateEvent(event));
    check(aclrtRecordEvent(*event, handle_of(stream)));
  }
  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override { aclrtDestroyEvent(event); }
  void block(void* event, const c10::Stream& stream) const override {
    check(aclrtStreamWaitEvent(handle_of(stream), event));
  }
  bool queryEvent(void* event) const override {
    aclrtEventRecordedStatus status{};
    check(aclrtQueryEventStatus(event, &status));
    raise_fault();
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }
  void synchronizeEvent(void* event) const override {
    check(aclrtSynchronizeEvent(event));
    raise_fault();
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    float milliseconds = 0;
    check(aclrtEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
  }

  aclrtStream handle_of(c10::Stream stream) const override { return npu::handle_of(stream); }
  void raise_fault() const override { npu::raise_fault(); }
  int64_t format_of(const at::Tensor& tensor) const override { return npu::format_of(tensor); }
  std::vector<int64_t> storage_sizes_of(const at::Tensor& tensor) const override {
    return npu::storage_sizes_of(tensor);
  }
  at::Tensor cast(const at::Tensor& tensor, int64_t format) const override { return npu::cast(tensor, format); }
  at::Tensor empty_like(const at::Tensor& meta, c10::Device device, int64_t format) const override {
    return empty_in_format(meta.sizes(), meta.options().device(device), format);
  }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return entry::tilepod_has_started(); }
  c10::DeviceIndex deviceCount() const override { return Backend().deviceCount(); }
  c10::DeviceIndex getCurrentDevice() const override { return current_device().index(); }
  void setCurrentDevice(c10::DeviceIndex device) const override { set_device({kNpu, device}); }
  c10::DeviceIndex exchangeDevice(c10::DeviceIndex device) const override {
    return Backend().exchangeDevice({kNpu, device}).index();
  }
  c10::DeviceIndex maybeExchangeDevice(c10::DeviceIndex device) const override { return exchangeDevice(device); }
  const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const override { return default_generator(device); }
  at::Generator getNewGenerator(c10::DeviceIndex device) const override { return new_generator(device); }
  at::Device getDeviceFromPtr(void* /*data*/) const override { return current_device(); }
  bool isPinnedPtr(const void* data) const override { return is_pinned(data); }
  at::Allocator* getPinnedMemoryAllocator() const override { return &pinned_allocator(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, std::size_t bytes) const override {
    resize_storage(storage, bytes);
  }
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void tilepod_torch_register() {
  c10::SetAllocator(kNpu, &device_allocator());
  const c10::impl::DeviceGuardImplRegistrar registrar(kNpu, new Backend);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
}

/// Null if there is no such stream.
void* tilepod_torch_stream_handle(int device, int id) try {
  return handle_of(c10::Stream(c10::Stream::UNSAFE, {kNpu, static_cast<c10::DeviceIndex>(device)}, id));
} catch (const std::exception&) {
  return nullptr;
}

void tilepod_torch_allow_nz(bool is_allowed) { allow_nz(is_allowed); }

}  // extern "C"
#pragma GCC visibility pop

TORCH_LIBRARY(tilepod, library) {
  library.def("default_generator(int device) -> Generator?",
              [](int64_t device) { return default_generator(static_cast<c10::DeviceIndex>(device)); });
}

}  // namespace tilepod::npu
