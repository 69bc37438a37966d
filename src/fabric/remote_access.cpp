#include "fabric/remote_access.hpp"

#include <algorithm>
#include <utility>

namespace tilepod::fabric {

void RemoteAccess::add(const void* address, std::int64_t rows, std::int64_t row_bytes, std::int64_t pitch,
                       std::byte* data) {
  if (pitch == row_bytes) row_bytes *= std::exchange(rows, 1);
  const std::int64_t rows_at_once = std::max<std::int64_t>(RemoteRows::kMostBytes / row_bytes, 1);
  for (std::int64_t row = 0; row < rows; row += rows_at_once) {
    const std::int64_t count = std::min(rows_at_once, rows - row);
    for (std::int64_t first = 0; first < row_bytes; first += RemoteRows::kMostBytes) {
      requests_.push_back({{verb_, element_, window_.remote->window, window_.offset_of(address) + row * pitch + first,
                            count, std::min(RemoteRows::kMostBytes, row_bytes - first), count > 1 ? pitch : 0},
                           data + row * row_bytes + first,
                           &pending_});
    }
  }
}

void RemoteAccess::submit(Network& network) {
  pending_ = std::ssize(requests_);
  network.submit(window_.remote->process, requests_);
}

}  // namespace tilepod::fabric
