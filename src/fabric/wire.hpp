// Carries messages between processes. Its one implementation, on UCX, is a library that is loaded only when needed.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tilepod::fabric {

/// Only `interrupt` may be called from a second thread. Failures throw std::runtime_error.
class Wire {
 public:
  static constexpr std::size_t kMostHeaderBytes = 4096;

  /// Where a message's data is to go, and what follows then. Without `then` the message is dropped.
  struct Landing {
    std::byte* place = nullptr;
    std::function<void()> then{};
  };

  struct Options {
    bool is_tcp_on_one_host;
    bool is_tcp;
    std::function<Landing(std::string_view header, std::size_t bytes)> receive;
    std::function<void(int peer, const char* cause)> lose;
    bool may_spin;
  };

  virtual ~Wire() = default;
  virtual std::string address() const = 0;
  virtual void introduce(std::vector<std::string> addresses) = 0;
  /// `owner` is held until the data has left.
  virtual void send(int peer, std::string header, std::span<const std::byte> data, std::shared_ptr<void> owner) = 0;
  /// Handles what has happened, or else sleeps until something may have.
  virtual void serve(std::chrono::milliseconds patience) = 0;
  virtual void interrupt() = 0;
};

using WireMaker = Wire*(const Wire::Options&);
inline constexpr const char* kWireMakerSymbol = "tilepod_make_wire";

}  // namespace tilepod::fabric
