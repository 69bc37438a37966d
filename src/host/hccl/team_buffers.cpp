// What ops::Team tells the runtime of the buffers that it carves out of the windows.
#include <span>

#include "host/call.hpp"
#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::host {
namespace {

/// A team may be made and destroyed on any thread, so its device is the one that owns its window.
template <typename Change>
void change_each_window(const ops::Peers& peers, Change change) {
  runtime::Pod& pod = runtime::Pod::get();
  fabric::Buffer* own = pod.memory().find(reinterpret_cast<void*>(peers.windows[peers.rank]));
  runtime::Device* device = own != nullptr ? pod.owner_of(*own) : nullptr;
  if (device == nullptr) return;
  device->connections().change([&](runtime::Connections& connections) {
    for (const std::uint64_t window : std::span(peers.windows, peers.ranks)) change(connections.windows, window);
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void tilepod_bound_buffer(const ops::Peers* peers, std::uint64_t offset, std::uint64_t bytes) {
  const Call call({"allocate", __builtin_return_address(0)});
  change_each_window(*peers, [&](fabric::WindowLayout& layout, std::uint64_t window) {
    layout.add({window + offset, bytes, call.site()});
  });
  for (const std::uint64_t window : std::span(peers->windows, peers->ranks)) {
    const auto* place = reinterpret_cast<const void*>(window + offset);
    if (const fabric::Buffer* buffer = call.pod().memory().find(place); buffer != nullptr && !buffer->is_freed)
      call.host().emit(events::WindowPart{buffer->control->id, buffer->offset_of(place), std::int64_t(bytes)});
  }
}

void tilepod_unbound_buffers(const ops::Peers* peers, std::uint64_t bytes) {
  change_each_window(*peers,
                     [bytes](fabric::WindowLayout& layout, std::uint64_t window) { layout.remove(window, bytes); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
