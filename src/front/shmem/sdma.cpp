// Transfers by the SDMA engine. Each core has a queue of its own.
#include "front/ascend_c/events.hpp"
#include "front/shmem/call.hpp"
#include "machine/operands.hpp"

namespace tilepod::shmem {
namespace {

constexpr std::uint32_t kRecordBytes = ACLSHMEM_SDMA_FLAG_LENGTH;

/// False on a cube core, which cannot reach the engine.
bool begin_sdma(const Call& call, const Scratch& scratch) {
  Core& core = call.core;
  if (call.is_skipped_by_cube()) return false;
  if ((call.instance().engines & ACLSHMEM_DATA_OP_SDMA) == 0) {
    core.fail({Fault::Misuse, "SHMEM was started without the SDMA engine",
               "add ACLSHMEM_DATA_OP_SDMA to option_attr.data_op_engine_type"});
  }
  call.check(scratch);
  if (scratch.bytes < kRecordBytes) core.fail("its buffer has {} bytes, but needs {}", scratch.bytes, kRecordBytes);
  // The engine's records pass through the buffer.
  const machine::Region record = machine::resolve_bytes(core, isa::address_of(scratch.data), kRecordBytes);
  core.step({Pipe::S, 1});
  machine::report_access(core, Use::Write, record);
  isa::order(core, Pipe::S, Pipe::Mte3, static_cast<int>(scratch.sync_id));
  ascend_c::drain(core, isa::Origin::Instruction);
  return true;
}

void post(const Call& call, const void* dst, const void* src, std::uint64_t bytes) {
  State& state = State::of(call.core);
  if (bytes == 0) return;
  call.issue(isa::CleanCache{nullptr, true});
  call.issue(isa::PostDma{&state, ++state.sdma_posts, isa::address_of(dst), isa::address_of(src),
                          static_cast<std::int64_t>(bytes)});
}

}  // namespace

void on_vector::transfer_by_sdma(const char* name, const Transfer& data, Scratch scratch) {
  const Call call(name, TILEPOD_CALLER);
  if (!begin_sdma(call, scratch)) return;
  const bool is_put = data.direction == Direction::Put;
  if (data.dst == nullptr) call.core.fail("the destination is null");
  post(call, is_put ? call.on_rank(data.dst, data.pe, "the destination") : data.dst,
       is_put ? data.src : call.on_rank(data.src, data.pe, "the source"), data.shape.length * data.element_bytes);
}

void on_vector::prefetch(const void* data, uint64_t bytes, Scratch scratch) {
  const Call call("aclshmemx_cmo_nbi", TILEPOD_CALLER);
  if (begin_sdma(call, scratch)) post(call, nullptr, data, bytes);
}

void on_vector::await_sdma(const char* name, Scratch scratch, bool notifies) {
  const Call call(name, TILEPOD_CALLER);
  if (!begin_sdma(call, scratch)) return;
  Core& core = call.core;
  State& state = State::of(core);
  if (state.sdma_posts > 0) call.issue(isa::AwaitDma{&state, state.sdma_posts, true});
  if (!notifies) return;
  const auto& notifies_of_cores = call.instance().notifies;
  const std::size_t own = core.place().index();
  if (own >= notifies_of_cores.size())
    core.fail("this is vector core {}, but there are {} notifies", own, notifies_of_cores.size());
  runtime::Notify& notify = *notifies_of_cores[own];
  core.take_turn();
  core.emit(events::Message{true, notify.key_of(++notify.records)});
  core.scheduler().poke();
  core.end_turn();
}

}  // namespace tilepod::shmem
