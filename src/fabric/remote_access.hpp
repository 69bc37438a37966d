// A batch of reads, writes or sums on one window of another host.
#pragma once

#include <vector>

#include "fabric/buffer.hpp"
#include "fabric/network.hpp"
#include "fabric/remote_request.hpp"

namespace tilepod::fabric {

class RemoteAccess {
 public:
  RemoteAccess(const Buffer& window, Verb verb, ElementType element)
      : window_(window), verb_(verb), element_(element) {}

  const Buffer& window() const { return window_; }
  /// `data` is packed.
  void add(const void* address, std::int64_t rows, std::int64_t row_bytes, std::int64_t pitch, std::byte* data);
  void submit(Network& network);
  bool is_done() const { return pending_ == 0; }

 private:
  const Buffer& window_;
  Verb verb_;
  ElementType element_;
  std::vector<RemoteRequest> requests_;
  std::atomic<std::int64_t> pending_ = 0;
};

}  // namespace tilepod::fabric
