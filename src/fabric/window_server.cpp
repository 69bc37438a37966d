#include "fabric/window_server.hpp"

#include <fmt/core.h>

#include <cstring>

namespace tilepod::fabric {
namespace {

bool lies_within(const RemoteRows& request, std::int64_t bytes) {
  constexpr std::int64_t kMost = RemoteRows::kMostBytes;
  if (request.rows < 1 || request.row_bytes < 1 || request.rows > kMost / request.row_bytes) return false;
  if (request.offset < 0 || request.offset > bytes || request.pitch < -bytes || request.pitch > bytes) return false;
  const std::int64_t last = request.offset + (request.rows - 1) * request.pitch;
  return last >= 0 && std::max(last, request.offset) + request.row_bytes <= bytes;
}

bool is_well_formed(const RemoteRows& request) {
  if (request.verb <= Verb::Write) return true;
  return request.verb <= Verb::FetchAdd && request.element <= ElementType::F32 &&
         request.row_bytes % size_of(request.element) == 0;
}

/// A signal must never be seen half written.
void copy_row(std::byte* dst, const std::byte* src, std::size_t bytes) {
  const auto is_word = [bytes](const void* place) {
    return bytes == 4 && reinterpret_cast<std::uintptr_t>(place) % 4 == 0;
  };
  if (!is_word(dst) && !is_word(src)) return void(std::memcpy(dst, src, bytes));
  std::uint32_t word = 0;
  is_word(src) ? __atomic_load(reinterpret_cast<const std::uint32_t*>(src), &word, __ATOMIC_ACQUIRE)
               : void(std::memcpy(&word, src, 4));
  is_word(dst) ? __atomic_store_n(reinterpret_cast<std::uint32_t*>(dst), word, __ATOMIC_RELEASE)
               : void(std::memcpy(dst, &word, 4));
}

}  // namespace

void WindowServer::expose(const Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  Exposed& exposed = exposed_[buffer.control->id];
  ++exposed.holders;
  if (exposed.window) return;
  const std::shared_ptr<Buffer> copy(new Buffer, [](const Buffer* gone) {
    unmap(gone->data, gone->mapped_bytes);
    delete gone;
  });
  copy->data = static_cast<std::byte*>(buffer.file->map(kControlBytes, buffer.mapped_bytes));
  copy->bytes = buffer.bytes;
  copy->mapped_bytes = buffer.mapped_bytes;
  copy->control = buffer.control;
  exposed.window = copy;
}

void WindowServer::let_go(std::uint32_t window) {
  const std::lock_guard guard(mutex_);
  if (const auto found = exposed_.find(window); found != exposed_.end() && --found->second.holders == 0)
    exposed_.erase(found);
}

WindowServer::Windows WindowServer::check(std::span<const RemoteRows> requests) {
  const std::lock_guard guard(mutex_);
  Windows windows;
  for (const RemoteRows& request : requests) {
    const auto found = exposed_.find(request.window);
    if (found == exposed_.end()) throw std::invalid_argument(fmt::format("it has no window {}", request.window));
    const Buffer& window = *windows.emplace_back(found->second.window);
    if (lies_within(request, static_cast<std::int64_t>(window.bytes)) && is_well_formed(request)) continue;
    throw std::invalid_argument(
        fmt::format("{} rows of {} bytes, {} apart and from byte {}, do not fit its window of {} bytes", request.rows,
                    request.row_bytes, request.pitch, request.offset, window.bytes));
  }
  return windows;
}

void WindowServer::serve(const Buffer& window, const RemoteRows& request, const std::byte*& sent,
                         std::byte*& returned) {
  for (std::int64_t row = 0; row < request.rows; ++row) {
    std::byte* place = window.data + request.offset + row * request.pitch;
    const std::int64_t packed = row * request.row_bytes;
    if (request.verb == Verb::Read) {
      copy_row(returned + packed, place, request.row_bytes);
    } else if (request.verb == Verb::Write) {
      copy_row(place, sent + packed, request.row_bytes);
    } else {
      combine_atomically(&window, combination_of(request.verb), request.element, place, sent + packed,
                         request.row_bytes / size_of(request.element),
                         request.verb == Verb::FetchAdd ? returned + packed : nullptr);
    }
  }
  sent += request.bytes_sent();
  returned += request.bytes_returned();
}

void WindowServer::wake_watchers(const Buffer& window, const RemoteRows& request, const Job& job) {
  if (request.verb == Verb::Read) return;
  const std::int64_t reach = (request.rows - 1) * request.pitch;
  window.wake_watchers(window.data + request.offset + std::min<std::int64_t>(reach, 0),
                       std::abs(reach) + request.row_bytes, job);
}

}  // namespace tilepod::fabric
