// The owner's side of windows that peers reach over the network.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "fabric/buffer.hpp"
#include "fabric/remote_request.hpp"

namespace tilepod::fabric {

class WindowServer {
 public:
  using Windows = std::vector<std::shared_ptr<const Buffer>>;

  /// The buffer must be shared. Like a mapped one, it outlives its owner's release until each peer that it was exposed
  /// to has let go.
  void expose(const Buffer& buffer);
  void let_go(std::uint32_t window);

  /// Returns each request's window. Throws std::invalid_argument unless all lie within their bounds.
  Windows check(std::span<const RemoteRows> requests);
  /// `sent` and `returned` move past what it uses.
  static void serve(const Buffer& window, const RemoteRows& request, const std::byte*& sent, std::byte*& returned);
  static void wake_watchers(const Buffer& window, const RemoteRows& request, const Job& job);

 private:
  struct Exposed {
    std::shared_ptr<const Buffer> window;
    int holders = 0;
  };

  std::mutex mutex_;
  std::map<std::uint32_t, Exposed> exposed_;
};

}  // namespace tilepod::fabric
