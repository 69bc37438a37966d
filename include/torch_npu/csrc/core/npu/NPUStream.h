// The streams of PyTorch's `npu` backend.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == c10::kPrivateUse1, stream, " is no stream of an npu");
  }

  /// The argument asks to drain the host's queue of calls first. Here each is made at once.
  aclrtStream stream(bool /*drains*/ = true) const { return internal::backend().handle_of(stream_); }
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  c10::Stream unwrap() const { return stream_; }

  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::Device device() const { return stream_.device(); }
  c10::StreamId id() const { return stream_.id(); }
  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(internal::backend().getStream(internal::device_or_current(device)));
}

inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(internal::backend().getDefaultStream(internal::device_or_current(device)));
}

inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(internal::backend().getNewStream(internal::device_or_current(device)));
}

inline NPUStream getStreamFromPool(bool /*is_high_priority*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}

inline void setCurrentNPUStream(NPUStream stream) { internal::backend().exchangeStream(stream); }

}  // namespace c10_npu
