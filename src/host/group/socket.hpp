// A socket that closes with its owner.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <utility>

namespace tilepod::host {

class Socket {
 public:
  Socket() = default;
  /// Takes what `socket` or `accept` has returned. Throws std::system_error.
  explicit Socket(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot open a socket");
  }
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket() {
    if (is_open()) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

}  // namespace tilepod::host
