#include "device/scalar_unit.hpp"

#include "device/global_memory.hpp"
#include "device/pod.hpp"
#include "device/remote_memory.hpp"
#include "device/tile_memory.hpp"

namespace tilepod::device {
namespace {

using events::ScalarPath;

/// The allocation, if the access lies in its pages. Otherwise the access is about to fault, and is reported then.
const fabric::Buffer* mapped_buffer(const Core& core, const void* address, std::size_t bytes) {
  const fabric::Buffer* buffer = core.memory().find(address);
  const bool is_mapped = buffer != nullptr && !buffer->is_freed && !buffer->remote && buffer->offset_of(address) >= 0 &&
                         buffer->offset_of(address) + bytes <= buffer->mapped_bytes;
  return is_mapped ? buffer : nullptr;
}

void poll(Core& core, const void* address, std::size_t bytes, const void* site) {
  if (bytes > sizeof(std::uint64_t) || mapped_buffer(core, address, bytes) == nullptr) return;
  Core::calling("", site);
  if (!core.has_turn()) core.take_turn();
  core.polls().note_poll(address, bytes, PollSet::read(address, bytes));
}

void report(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path, const void* site) {
  const fabric::Buffer* buffer = mapped_buffer(core, address, bytes);
  if (buffer != nullptr && buffer->kind == fabric::BufferKind::Window && path != ScalarPath::Uncached) {
    check_window_part(Core::calling(use == Use::Read ? "scalar load" : "scalar store", site), *buffer, address, bytes,
                      use);
  }
  const events::ScalarAccess access{use,
                                    Space::Global,
                                    path,
                                    id_of(buffer),
                                    offset_in(buffer, address),
                                    static_cast<std::int64_t>(bytes),
                                    reinterpret_cast<std::uintptr_t>(site)};
  use == Use::Write&& buffer != nullptr ? core.emit_store(access, address) : core.emit(access);
}

}  // namespace

void access_global(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path, const void* site) {
  PollSet& polls = core.polls();
  if (use != Use::Read) {
    if ((core.is_checked() || core.is_timed()) && path != ScalarPath::Uncached) [[unlikely]]
      core.let_polls_go_first();
    if (polls.is_new_store(address)) core.note_scalar_work();
  } else if (path != ScalarPath::Plain || polls.is_poll(address)) [[unlikely]] {
    poll(core, address, bytes, site);
  }
  if (core.is_observed()) [[unlikely]]
    report(core, address, bytes, use, path, site);
}

void access_tile_memory(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path,
                        const void* site) {
  const std::size_t distance = static_cast<const std::byte*>(address) - core.buffer_base(Space::Ub);
  const auto space = static_cast<Space>(distance / Core::kSpanPerBuffer);
  const std::size_t offset = distance % Core::kSpanPerBuffer;
  if (offset + bytes > core.buffer_bytes(space)) [[unlikely]] {
    Core::calling("", site).fail("out of bounds: {} {} bytes at offset {} of {}, which holds {} bytes on the {}",
                                 use == Use::Read ? "reads" : "writes", bytes, offset, name_of(space),
                                 core.buffer_bytes(space), core.chip().name);
  }
  core.emit(events::ScalarAccess{use, space, path, 0, static_cast<std::int64_t>(offset),
                                 static_cast<std::int64_t>(bytes), reinterpret_cast<std::uintptr_t>(site)});
}

}  // namespace tilepod::device

namespace tilepod::entry {

using device::Core;
using device::Use;
using events::ScalarPath;

void clean_cache(const volatile void* at, bool whole_cache) {
  Core& core = Core::issue("dcci", TILEPOD_CALLER);
  const void* address = const_cast<const void*>(at);
  std::atomic_thread_fence(std::memory_order_acq_rel);
  core.polls().note_clean(address, whole_cache);
  if (!core.is_observed()) return;
  const fabric::Buffer* buffer = whole_cache ? nullptr : device::mapped_buffer(core, address, 1);
  core.emit(
      events::CacheClean{whole_cache, device::id_of(buffer), whole_cache ? 0 : device::offset_in(buffer, address)});
}

void memory_barrier(int kind) {
  enum Kind { kAll, kGlobal, kUb };
  Core::issue("dsb", TILEPOD_CALLER).emit(events::Fence{kind != kUb, kind != kGlobal});
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

std::uint64_t load_uncached(const volatile void* at, std::size_t bytes) {
  Core& core = Core::issue("ld_dev", TILEPOD_CALLER);
  const void* address = const_cast<const void*>(at);
  if (const fabric::Buffer* buffer = check_global(core, address, bytes, Use::Read); is_remote(buffer)) {
    std::uint64_t value = 0;
    access_remote(core, *buffer, fabric::Verb::Read, address, &value, bytes);
    return value;
  }
  access_global(core, address, bytes, Use::Read, ScalarPath::Uncached, TILEPOD_CALLER);
  return device::PollSet::read(address, bytes);
}

void store_uncached(volatile void* at, std::uint64_t value, std::size_t bytes) {
  Core& core = Core::issue("st_dev", TILEPOD_CALLER);
  if (at == &device::flag_register) return send_flag_message(core, Pipe::S, value);
  void* address = const_cast<void*>(at);
  const fabric::Buffer* buffer = check_global(core, address, bytes, Use::Write);
  if (is_remote(buffer)) return access_remote(core, *buffer, fabric::Verb::Write, address, &value, bytes);
  core.take_turn(events::Precedence::Write);
  access_global(core, address, bytes, Use::Write, ScalarPath::Uncached, TILEPOD_CALLER);
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(address, &value, bytes);
  core.polls().publish_stores();
  core.end_turn();
}

void scalar_atomic_add(volatile void* at, void* value, ElementType element) {
  Core& core = Core::issue("atomic add", TILEPOD_CALLER);
  void* address = const_cast<void*>(at);
  const fabric::Buffer* buffer = check_global(core, address, size_of(element), Use::AtomicAdd);
  if (is_remote(buffer))
    return access_remote(core, *buffer, fabric::Verb::FetchAdd, address, value, size_of(element), element);
  core.take_turn(events::Precedence::Write);
  access_global(core, address, size_of(element), Use::AtomicAdd, ScalarPath::Uncached, TILEPOD_CALLER);
  std::uint64_t old = 0;
  fabric::atomic_add(buffer, element, address, value, 1, &old);
  std::memcpy(value, &old, size_of(element));
  core.polls().publish_stores();
  core.end_turn();
}

}  // namespace tilepod::entry
