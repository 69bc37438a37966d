#include "front/shmem/call.hpp"

#include "machine/operands.hpp"
#include "runtime/addresses.hpp"

namespace tilepod::shmem {

const Instance& State::choose(std::uint64_t id) {
  const auto& instances = core_.launch().connections->shmem_instances;
  const auto found = instances.find(id);
  if (found == instances.end()) {
    core_.fail({Fault::Misuse, fmt::format("the device had no instance {} of SHMEM when the kernel was launched", id),
                instances.empty() ? "call aclshmemx_init_attr first, and look at its result"
                                  : "choose one with aclshmemx_instance_ctx_set at the start of the kernel"});
  }
  own_mte_config.reset();
  return *(instance_ = found->second.get());
}

Scratch State::default_staging() {
  const aclshmem_ub_config_t& shared = instance().state->mte_config;
  const aclshmem_ub_config_t config = own_mte_config.value_or(shared);
  return {isa::pointer_into_ub(config.aclshmem_ub), config.ub_size, config.sync_id};
}

events::Violation why_not_symmetric(const Instance& instance, const void* address, int pe, const char* role) {
  if (pe < 0 || pe >= instance.ranks) {
    return {Fault::Misuse, fmt::format("the rank is {}, but there are the ranks 0 to {}", pe, instance.ranks - 1),
            "pass a rank of the world: aclshmem_team_translate_pe gives it for a team's"};
  }
  return {Fault::Misuse,
          fmt::format("{} is {}, which is not in this rank's symmetric heap", role,
                      runtime::describe_address(runtime::Pod::get().memory(), address)),
          "pass an address from aclshmem_malloc, and not one that aclshmem_ptr has translated"};
}

void* Call::on_rank(const void* symmetric, int pe, const char* role) const {
  const Instance& own = instance();
  // The chip adds the distance between two heaps, which for its own is 0 whatever the address.
  if (pe == own.rank) return const_cast<void*>(symmetric);
  void* address = own.on_rank(symmetric, pe);
  if (address == nullptr) core.fail(why_not_symmetric(own, symmetric, pe, role));
  return address;
}

void Call::check(const Scratch& scratch) const {
  if (!is_in_ub(core, scratch.data))
    core.fail("its buffer must lie in UB, but is {}", runtime::describe_address(core.memory(), scratch.data));
  if (scratch.sync_id >= machine::PipeFlags::kIds)
    core.fail("sync_id is {}, but ids run from 0 to {}", scratch.sync_id, machine::PipeFlags::kIds - 1);
}

ReplacedSignals* Call::replaced_signals(const fabric::Buffer* buffer) const {
  if (core.is_observed() || buffer == nullptr || !buffer->is_heap || buffer->remote) return nullptr;
  const std::vector<std::byte*>& heaps = instance().heaps[DEVICE_SIDE].by_rank;
  const auto heap = std::ranges::find(heaps, buffer->data);
  if (heap == heaps.end()) return nullptr;
  return reinterpret_cast<ReplacedSignals*>(instance().barrier_windows[heap - heaps.begin()]);
}

void Call::note_borrowed(const void* data, std::int64_t bytes) const {
  if (core.is_checked())
    machine::report_aside(core, events::Role::Borrowed, machine::resolve_bytes(core, isa::address_of(data), bytes));
}

}  // namespace tilepod::shmem
