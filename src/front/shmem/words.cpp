// The calls that write or read one word of a peer's heap: signals, single elements and atomics.
#include <cstring>

#include "front/ascend_c/events.hpp"
#include "front/shmem/operations.hpp"
#include "machine/operands.hpp"
#include "machine/scalar_unit.hpp"

namespace tilepod::shmem {
namespace {

/// An atomic copy needs its operand in UB, and takes the first word of the library's staging buffer for that.
Scratch put_in_staging_buffer(const Call& call, std::uint64_t bits, std::int64_t bytes) {
  const Scratch staging = State::of(call.core).default_staging();
  call.check(staging);
  const machine::Region word = machine::resolve_bytes(call.core, isa::address_of(staging.data), bytes);
  call.core.step({Pipe::S, 1});
  call.note_borrowed(staging.data, bytes);
  machine::report_access(call.core, Use::Write, word);
  std::memcpy(const_cast<void*>(staging.data), &bits, bytes);
  isa::order(call.core, Pipe::S, Pipe::Mte3, static_cast<int>(staging.sync_id));
  return staging;
}

void set_atomic_mode(const Call& call, isa::AtomicType type) {
  call.issue(isa::SetRegister{isa::Register::AtomicType, static_cast<std::uint64_t>(type)});
  call.issue(isa::SetRegister{isa::Register::AtomicOperation, static_cast<std::uint64_t>(isa::Combination::Add)});
}

void add_by_copy(const Call& call, void* dst, ElementType element, std::uint64_t bits) {
  if (call.is_skipped_by_cube()) return;
  const Scratch staging = put_in_staging_buffer(call, bits, bytes_of(element));
  set_atomic_mode(call, isa::atomic_type_of(element));
  call.issue(isa::Copy{isa::Operand::plain(Space::Global, element, isa::address_of(dst), 0),
                       isa::Operand::plain(Space::Ub, element, isa::address_of(staging.data), 0), 1, 1});
  set_atomic_mode(call, isa::AtomicType::None);
}

}  // namespace

void quiet(const Call& call) {
  ascend_c::drain(call.core, isa::Origin::Instruction);
  call.core.polls.publish_stores();
  call.issue(isa::CleanCache{nullptr, true, isa::Origin::Program});
}

void send_signal(const Call& call, const Signal& signal) {
  auto* word = static_cast<std::int32_t*>(call.on_rank(signal.word, signal.pe, "the signal"));
  if (signal.operation == ACLSHMEM_SIGNAL_SET) {
    const fabric::Buffer* heap = machine::check_global(call.core, word, sizeof *word, Use::Write);
    if (ReplacedSignals* replaced = call.replaced_signals(heap))
      replaced->note_set(heap->offset_of(word), word, call.core.grid().started);
    return call.issue(isa::Notify{word, signal.value, false, true});
  }
  if (signal.operation != ACLSHMEM_SIGNAL_ADD)
    call.core.fail("the operation is {}, but must be ACLSHMEM_SIGNAL_SET or ACLSHMEM_SIGNAL_ADD", signal.operation);
  if (call.is_skipped_by_cube()) return;
  ascend_c::drain(call.core, isa::Origin::Instruction);
  put_in_staging_buffer(call, static_cast<std::uint32_t>(signal.value), sizeof signal.value);
  call.issue(isa::Notify{word, signal.value, true, true});
  set_atomic_mode(call, isa::AtomicType::None);
  ascend_c::drain(call.core, isa::Origin::Instruction);
}

void store_element(const Call& call, void* symmetric, std::size_t bytes, std::uint64_t bits, int pe) {
  void* dst = call.on_rank(symmetric, pe, "the destination");
  if (is_remote(machine::check_global(call.core, dst, bytes, Use::Write)))
    return call.issue(isa::StoreWord{dst, bytes, bits});
  machine::access_global(call.core, dst, bytes, Use::Write, events::ScalarPath::Volatile, call.core.last_site());
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(dst, &bits, bytes);
  call.issue(isa::CleanCache{dst, false});
  call.core.polls.publish_stores();
}

std::uint64_t load_element(const Call& call, const void* symmetric, std::size_t bytes, int pe) {
  const void* src = call.on_rank(symmetric, pe, "the source");
  call.issue(isa::CleanCache{src, false});
  return call.issue(isa::LoadWord{src, bytes});
}

uint64_t update_element(const char* name, Atomic operation, void* symmetric, ElementType element, uint64_t bits,
                        int pe) {
  const bool is_copy = operation == Atomic::Add && isa::atomic_type_of(element) != isa::AtomicType::None;
  const Call call(name, TILEPOD_CALLER, is_copy ? Purpose::ShmemStagedByDefault : Purpose::Shmem);
  void* address = call.on_rank(symmetric, pe, "the element");
  if (is_copy) return add_by_copy(call, address, element, bits), 0;
  if (!call.core.chip().is_a5) {
    call.core.fail({Fault::Misuse, fmt::format("only the 950 has it, and this is the {}", call.core.chip().name),
                    "use an atomic add of up to 32 signed bits or of a float, or aclshmemx_signal_op"});
  }
  if (operation == Atomic::Fetch) return call.issue(isa::LoadWord{address, size_of(element)});
  if (operation == Atomic::Set) return call.issue(isa::StoreWord{address, size_of(element), bits}), 0;
  return call.issue(isa::AddToWord{address, element, bits});
}

}  // namespace tilepod::shmem
