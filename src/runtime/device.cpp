#include "runtime/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "runtime/pod.hpp"
#include "runtime/stream.hpp"

namespace tilepod::runtime {
namespace {

void take_lowest(std::vector<int>& free, int count, std::vector<int>& taken) {
  taken.assign(free.rbegin(), free.rbegin() + count);
  free.resize(free.size() - count);
}

void give_back(std::vector<int>& free, const std::vector<int>& taken) {
  for (const int core : taken) free.insert(std::ranges::lower_bound(free, core, std::greater()), core);
}

}  // namespace

Device::Device(Pod& pod, int id)
    : pod_(pod),
      id_(id),
      chip_(pod.chip()),
      rank_(pod.settings().rank),
      free_cube_count_(chip_.cube_cores),
      free_vector_count_(chip_.vector_cores) {
  suggest_rank(id);
  for (int core = chip_.cube_cores; core-- > 0;) free_cubes_.push_back(core);
  for (int core = chip_.vector_cores; core-- > 0;) free_vectors_.push_back(core);
}

void Device::suggest_rank(int rank) {
  if (pod_.settings().world_size > 1) return;
  rank_ = rank;
  pod_.scheduler().member().rank = rank;
}

events::ActorId Device::actor(events::ActorKind kind, std::uint32_t index) const {
  return {pod_.scheduler().process(), static_cast<std::uint8_t>(id_), kind, index};
}

events::ActorId Device::next_actor(events::ActorKind kind) {
  return actor(kind, ++(kind == events::ActorKind::Host ? hosts_ : streams_made_));
}

std::optional<CoreClaim> Device::claim_cores(int cube, int vector) {
  const std::lock_guard guard(cores_mutex_);
  if (!has_free_cores(cube, vector)) return std::nullopt;
  CoreClaim claim;
  take_lowest(free_cubes_, cube, claim.cube);
  take_lowest(free_vectors_, vector, claim.vector);
  free_cube_count_ -= cube;
  free_vector_count_ -= vector;
  return claim;
}

void Device::release_cores(const CoreClaim& claim) {
  const std::lock_guard guard(cores_mutex_);
  give_back(free_cubes_, claim.cube);
  give_back(free_vectors_, claim.vector);
  free_cube_count_ = static_cast<int>(free_cubes_.size());
  free_vector_count_ = static_cast<int>(free_vectors_.size());
}

std::shared_ptr<Stream> Device::default_stream() {
  const std::lock_guard guard(mutex_);
  if (!default_stream_) default_stream_ = create_stream();
  return default_stream_;
}

std::shared_ptr<Stream> Device::create_stream() {
  const std::lock_guard guard(mutex_);
  return streams_.emplace_back(std::make_shared<Stream>(*this));
}

std::vector<std::shared_ptr<Stream>> Device::streams() {
  const std::lock_guard guard(mutex_);
  return streams_;
}

void Device::forget_stream(const Stream& stream) {
  const std::lock_guard guard(mutex_);
  std::erase_if(streams_, [&stream](const auto& listed) { return listed.get() == &stream; });
}

fabric::Buffer& Device::allocate(std::size_t bytes, fabric::BufferKind kind, const void* site) {
  const std::lock_guard guard(mutex_);
  collect();
  if (bytes > chip_.memory_bytes - bytes_in_use_) {
    throw std::system_error(ENOMEM, std::generic_category(),
                            fmt::format("{} bytes were asked for, but {} of the {}'s {} are free", bytes,
                                        chip_.memory_bytes - bytes_in_use_, chip_.name, chip_.memory_bytes));
  }
  fabric::Buffer& buffer = pod_.memory().allocate({bytes, kind, rank_, site}, pod_.scheduler().slot());
  buffers_.insert(&buffer);
  bytes_in_use_ += bytes;
  return buffer;
}

bool Device::owns(fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  return buffers_.contains(&buffer);
}

void Device::release(fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  if (pod_.scheduler().job()->is_checked) pod_.page_guards().forget(buffer);
  if (buffers_.erase(&buffer) != 0) bytes_in_use_ -= buffer.bytes;
  Released& released = released_.emplace_back(Released{&buffer, {}});
  for (const auto& stream : streams_) released.tasks.emplace_back(stream, stream->tasks_queued());
  collect();
}

void Device::collect() {
  const std::lock_guard guard(mutex_);
  released_.remove_if([this](const Released& released) {
    const auto has_finished = [](const auto& task) { return task.first->has_finished(task.second); };
    if (!std::ranges::all_of(released.tasks, has_finished)) return false;
    pod_.memory().release(*released.buffer);
    return true;
  });
}

void Device::reset() {
  left_registers_.clear();
  left_flags_.clear();
  const std::lock_guard guard(mutex_);
  for (fabric::Buffer* buffer : std::set(buffers_)) {
    if (buffer->kind == fabric::BufferKind::Device) release(*buffer);
  }
}

}  // namespace tilepod::runtime
