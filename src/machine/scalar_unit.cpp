#include "machine/scalar_unit.hpp"

#include "machine/cross_core.hpp"
#include "machine/operands.hpp"
#include "runtime/pod.hpp"
#include "runtime/remote_wait.hpp"

namespace tilepod::machine {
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
  const fabric::Buffer* buffer = mapped_buffer(core, address, bytes);
  if (bytes > sizeof(std::uint64_t) || buffer == nullptr) return;
  Core::calling("", site);
  core.note_wait();
  if (core.is_observed() && !core.has_turn()) core.polls.take_turn_to_read(*buffer, address, bytes);
  core.polls.note_poll(address, bytes, runtime::PollSet::read(address, bytes));
}

/// Other things that a kernel may touch lie on the host's heap too, so only the first bytes behind a pointer count.
void check_plain_pointer(Core& core, const void* address, Use use, const void* site) {
  constexpr std::size_t kReach = 32;
  // The padding between two arguments can hold an old pointer to where the arguments now lie.
  const std::vector<std::byte>& arguments = core.launch().arguments;
  if (std::size_t(static_cast<const std::byte*>(address) - arguments.data()) < arguments.size()) return;
  const char* instruction = core.instruction();
  check_for_host_pointer(Core::calling(use == Use::Read ? "scalar load" : "scalar store", site), address, use, kReach);
  Core::calling(instruction, site);
}

void pass_through_cache(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path) {
  LineCache& cache = core.reordering->cache;
  const fabric::Buffer* buffer = mapped_buffer(core, address, bytes);
  // Hosts write pinned memory out of turn.
  const bool is_cached = buffer != nullptr && buffer->kind != fabric::BufferKind::PinnedHost &&
                         path != ScalarPath::Uncached && use != Use::AtomicAdd && !core.launch().kernel.cleans_cache;
  if (is_cached) return cache.access(address, bytes, use);
  if (use == Use::Read) return cache.repeat_last_access();
  if (path == ScalarPath::Uncached || use == Use::AtomicAdd) cache.clean(address);
  if (!core.has_turn()) core.take_turn();
  cache.repeat_last_access();
  if (core.queues) core.queues->note_signal();
}

void report(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path, const void* site) {
  const fabric::Buffer* buffer = mapped_buffer(core, address, bytes);
  if (buffer != nullptr && buffer->kind == fabric::BufferKind::Window && path != ScalarPath::Uncached) {
    check_window_part(Core::calling(use == Use::Read ? "scalar load" : "scalar store", site), *buffer, address, bytes,
                      use);
  }
  if (core.reordering) return pass_through_cache(core, address, bytes, use, path);
  const events::ScalarAccess access{use,
                                    Space::Global,
                                    path,
                                    id_of(buffer),
                                    offset_in(buffer, address),
                                    static_cast<std::int64_t>(bytes),
                                    reinterpret_cast<std::uintptr_t>(site)};
  if (use != Use::Read && path != ScalarPath::Uncached) {
    core.note_free_store(buffer);
    if (core.is_timed()) core.scheduler().note_silent_store();
  }
  use == Use::Write&& buffer != nullptr && !core.ops ? core.emit_store(access, address) : core.emit(access);
}

/// The word is polled only now, when it is known that the kernel looks at it.
void read_loaded_word(Core& core, std::size_t offset, std::size_t bytes) {
  const runtime::PollSet::Load load = core.polls.load;
  core.polls.load.is_read = true;
  const std::byte* word = load.source + offset;
  const fabric::Buffer* buffer = load.is_repeat || core.is_observed() ? mapped_buffer(core, word, bytes) : nullptr;
  if (buffer == nullptr) return;
  if (load.is_repeat || core.is_checked()) poll(core, word, bytes, load.site);
  // What the load saw outside a turn depended on this machine's timing.
  if (core.is_checked() && !load.is_read) std::memcpy(load.tile, load.source, load.bytes);
  core.emit(
      events::LoadedWord{id_of(buffer), offset_in(buffer, word), static_cast<std::int64_t>(bytes), load.is_repeat});
}

}  // namespace

void access_global(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path, const void* site) {
  runtime::PollSet& polls = core.polls;
  if (use != Use::Read) {
    core.deferred.settle_all();
    if ((core.is_checked() || core.is_timed()) && path != ScalarPath::Uncached) [[unlikely]]
      core.let_polls_go_first();
    if (polls.is_new_store(address)) core.note_scalar_work();
  } else if (path != ScalarPath::Plain || polls.is_poll(address)) [[unlikely]] {
    poll(core, address, bytes, site);
  }
  if (core.is_observed()) [[unlikely]]
    report(core, address, bytes, use, path, site);
}

void access_buffer(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path, const void* site) {
  const std::size_t distance = static_cast<const std::byte*>(address) - core.buffer_base(Space::Ub);
  const auto space = static_cast<Space>(distance / runtime::kSpanPerBuffer);
  const std::size_t offset = distance % runtime::kSpanPerBuffer;
  if (offset + bytes > core.buffer_bytes(space)) [[unlikely]] {
    Core::calling("", site).fail(Fault::OutOfBounds, "{} {} bytes at offset {} of {}, which holds {} bytes on the {}",
                                 use == Use::Read ? "reads" : "writes", bytes, offset, name_of(space),
                                 core.buffer_bytes(space), core.chip().name);
  }
  if (space != Space::Ub) core.deferred.settle_all();
  runtime::PollSet::Load& load = core.polls.load;
  if (const std::size_t in_load = static_cast<const std::byte*>(address) - load.tile; in_load < load.bytes) {
    if (use != Use::Read) load.bytes = 0;
    if (in_load + bytes <= load.bytes && bytes <= sizeof(std::uint64_t)) read_loaded_word(core, in_load, bytes);
  }
  if (core.reordering) [[unlikely]] {
    core.reordering->cache.repeat_last_access();
    if (use != Use::Read && space == Space::Ub) {
      core.reordering->late_writes.note_scalar_store(static_cast<std::int64_t>(offset),
                                                     static_cast<std::int64_t>(bytes));
    }
  }
  if (!core.is_observed()) [[likely]]
    return;
  if (core.ops) {
    core.ops->note_tile_access(site);
    core.ops->note_use(space, static_cast<std::int64_t>(offset), static_cast<std::int64_t>(offset + bytes));
  }
  core.emit_detail(events::ScalarAccess{use, space, path, 0, static_cast<std::int64_t>(offset),
                                        static_cast<std::int64_t>(bytes), reinterpret_cast<std::uintptr_t>(site)});
}

void make_way_and_access(Core& core, const void* address, std::size_t bytes, Use use, ScalarPath path,
                         const void* site) {
  core.make_way_at(site);
  if (!core.launch().host_pointers.empty()) check_plain_pointer(core, address, use, site);
  if (core.reordering) core.reordering->cache.repeat_last_access();
  access_any(core, address, bytes, use, path, site);
}

void clean_line(Core& core, const void* address, isa::Origin origin) {
  if (core.reordering) core.reordering->cache.clean(address);
  const fabric::Buffer* buffer = mapped_buffer(core, address, 1);
  core.emit(events::CacheClean{false, id_of(buffer), offset_in(buffer, address), origin});
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const CleanCache& clean) {
  std::atomic_thread_fence(std::memory_order_acq_rel);
  if (clean.origin == Origin::Program) core.polls.note_clean(clean.address, clean.is_whole_cache);
  if (!core.is_observed()) return;
  if (!clean.is_whole_cache) return clean_line(core, clean.address, clean.origin);
  if (core.reordering) core.reordering->cache.clean_all();
  core.emit(events::CacheClean{true, 0, 0, clean.origin});
}

void issue(Core& core, const Fence& fence) {
  if (core.reordering && fence.orders_ub) core.reordering->late_writes.land(Pipe::S);
  core.emit_detail(events::Fence{fence.orders_global, fence.orders_ub, fence.origin});
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

std::uint64_t issue(Core& core, const LoadWord& load) {
  if (const fabric::Buffer* buffer = check_global(core, load.address, load.bytes, Use::Read); is_remote(buffer)) {
    std::uint64_t value = 0;
    runtime::access_remote(core, *buffer, fabric::Verb::Read, load.address, &value, load.bytes);
    return value;
  }
  access_global(core, load.address, load.bytes, Use::Read, ScalarPath::Uncached, core.last_site());
  return runtime::PollSet::read(load.address, load.bytes);
}

void issue(Core& core, const StoreWord& store) {
  std::uint64_t value = store.value;
  if (store.address == &flag_register) return store_to_flag_register(core, value);
  const fabric::Buffer* buffer = check_global(core, store.address, store.bytes, Use::Write);
  if (is_remote(buffer))
    return runtime::access_remote(core, *buffer, fabric::Verb::Write, store.address, &value, store.bytes);
  core.take_turn(events::Precedence::Write);
  access_global(core, store.address, store.bytes, Use::Write, ScalarPath::Uncached, core.last_site());
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(store.address, &value, store.bytes);
  core.polls.publish_stores();
  core.end_turn();
}

std::uint64_t issue(Core& core, const AddToWord& add) {
  const auto set_type = static_cast<AtomicType>(bits_of(core.registers[Register::ScalarAtomic], 0, 3));
  if (add.needs_register && set_type != atomic_type_of(add.element)) {
    const bool is_set = set_type != AtomicType::None && set_type <= AtomicType::BF16;
    core.violate({Fault::Misuse,
                  fmt::format("it is given a pointer to {}, but the core is set to {}", name_of(add.element),
                              is_set ? fmt::format("add {}", name_of(element_of(set_type))) : "store without adding"),
                  "call set_st_atomic_cfg with that type and ATOMIC_SUM first"});
  }
  if (!add.needs_register && !core.chip().is_a5 && !core.launch().is_plain_call) {
    core.violate(
        {Fault::Misuse,
         fmt::format("only the 950 has an atomic add that returns the old value, and this is the {}", core.chip().name),
         core.spelling().either("use st_atomic, TNOTIFY or an atomic TSTORE, or build for the 950",
                                "use DataCopy after SetAtomicAdd, or build for the 950")});
  }
  std::uint64_t value = add.value;
  const std::size_t bytes = size_of(add.element);
  const fabric::Buffer* buffer = check_global(core, add.address, bytes, Use::AtomicAdd);
  if (is_remote(buffer)) {
    runtime::access_remote(core, *buffer, fabric::Verb::FetchAdd, add.address, &value, bytes, add.element);
    return value;
  }
  core.take_turn(events::Precedence::Write);
  access_global(core, add.address, bytes, Use::AtomicAdd, ScalarPath::Uncached, core.last_site());
  std::uint64_t old = 0;
  fabric::combine_atomically(buffer, Combination::Add, add.element, add.address, &value, 1, &old);
  core.polls.publish_stores();
  core.end_turn();
  return old;
}

}  // namespace tilepod::isa
