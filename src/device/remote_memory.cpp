#include "device/remote_memory.hpp"

#include "device/core.hpp"
#include "device/other_hosts.hpp"
#include "device/pod.hpp"
#include "device/stop.hpp"

namespace tilepod::device {
namespace {

using fabric::RemoteRows;
using fabric::Verb;

class RemoteAccess {
 public:
  RemoteAccess(const fabric::Buffer& window, Verb verb, ElementType element)
      : window_(window), verb_(verb), element_(element) {}

  /// `data` is packed.
  void add(const void* address, std::int64_t rows, std::int64_t row_bytes, std::int64_t pitch, std::byte* data) {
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

  void run(Actor& actor) {
    Pod& pod = Pod::get();
    if (pod.other_hosts()->is_closed())
      exit_alone(fabric::kProgramFailed, "a window on another host is used after the program has begun to exit");
    pending_ = std::ssize(requests_);
    pod.other_hosts()->network().submit(window_.remote->process, requests_);
    // With a deadline, however far off, the wait is not taken for part of a deadlock.
    actor.await(
        {.is_over = [this] { return pending_ == 0; },
         .describe = [this] { return fmt::format("waits for the network, at the window of rank {}", window_.rank); },
         .deadline = fabric::kNever - std::chrono::hours(1)});
  }

 private:
  const fabric::Buffer& window_;
  Verb verb_;
  ElementType element_;
  std::vector<fabric::RemoteRequest> requests_;
  std::atomic<std::int64_t> pending_ = 0;
};

bool is_packed(const Region& region) {
  return region.has_plain_rows() &&
         (region.rows == 1 || region.view.rows.stride == region.cols * region.view.cols.stride);
}

void exchange(const Region& remote, const Region& local, Verb verb) {
  const auto size = static_cast<std::int64_t>(size_of(remote.element));
  RemoteAccess access(*remote.buffer, verb, remote.element);
  // Not a thread's scratch, since the core may wake on another.
  std::shared_ptr<std::byte[]> room;
  std::int64_t used = 0;
  std::vector<std::pair<Region, Region>> unpacked;
  for_each_plain_part(remote, local, [&](const Region& there, const Region& here) {
    Region packed = here;
    if (!is_packed(here)) {
      if (!room) room = fabric::uninitialised_bytes(remote.bytes());
      packed = Region::packed(room.get() + used, here, here.element);
      used += static_cast<std::int64_t>(here.bytes());
      verb == Verb::Read ? void(unpacked.emplace_back(here, packed)) : copy_region(packed, here);
    }
    access.add(there.view.at(0, 0), there.rows, there.cols * size, there.view.rows.stride, packed.view.at(0, 0));
  });
  access.run(*Core::current());
  for (const auto& [here, packed] : unpacked) copy_region(here, packed);
}

}  // namespace

void access_remote(Actor& actor, const fabric::Buffer& window, Verb verb, const void* address, void* data,
                   std::size_t bytes, ElementType element) {
  RemoteAccess access(window, verb, element);
  access.add(address, 1, static_cast<std::int64_t>(bytes), 0, static_cast<std::byte*>(data));
  access.run(actor);
}

void move_remote(const Region& dst, const Region& src, bool adds) {
  if (!src.is_remote()) return exchange(dst, src, adds ? Verb::Add : Verb::Write);
  if (!dst.is_remote() && !adds) return exchange(src, dst, Verb::Read);
  const auto room = fabric::uninitialised_bytes(src.bytes());
  const Region fetched = Region::packed(room.get(), src, src.element);
  exchange(src, fetched, Verb::Read);
  adds ? add_to_region(dst, fetched) : copy_region(dst, fetched);
}

}  // namespace tilepod::device
