// The questions and settings that hosts and kernels have under one name.
#include "front/shmem/call.hpp"
#include "host/shmem/session.hpp"
#include "shmem/host.hpp"

namespace tilepod::host {
namespace {

using machine::Core;
using shmem::Instance;

/// A host that has no instance gets `otherwise`.
template <typename Answer, typename Ask>
Answer ask_instance(CallSite site, Answer otherwise, Ask ask) {
  if (Core::current() != nullptr) return ask(shmem::State::of(Core::calling(site.name, site.address)).instance());
  const std::lock_guard guard(Sessions::get().mutex);
  const Session* session = Sessions::get().current();
  return session != nullptr ? ask(session->instance()) : otherwise;
}

template <typename Ask>
int ask_team(CallSite site, aclshmem_team_t handle, Ask ask) {
  return ask_instance(site, -1, [&](const Instance& instance) {
    const shmem::Team* team = instance.team(handle);
    return team != nullptr ? ask(instance, *team) : -1;
  });
}

using EngineSetting = aclshmem_ub_config_t aclshmem_device_host_state_t::*;

/// Empty if the setting is one that the chip can follow.
std::string objection_to(const aclshmem_ub_config_t& config, std::uint32_t least_bytes, const chip::Chip& chip) {
  const std::uint64_t room = machine::bytes_on_chip(chip, isa::Space::Ub);
  const auto offset = static_cast<std::uint64_t>(config.aclshmem_ub);
  if (config.sync_id >= machine::PipeFlags::kIds)
    return fmt::format("sync_id is {}, but ids run from 0 to {}", config.sync_id, machine::PipeFlags::kIds - 1);
  if (config.ub_size < least_bytes)
    return fmt::format("the buffer has {} bytes, but needs {}", config.ub_size, least_bytes);
  if (offset % isa::kBlockBytes == 0 && offset < room) return {};
  return fmt::format("the offset is {}, but must be a multiple of 32 within the {} bytes of UB", offset, room);
}

int configure(CallSite site, EngineSetting engine, std::uint32_t least_bytes, std::uint64_t offset, std::uint32_t bytes,
              std::uint32_t sync_id) {
  if (Core::current() == nullptr) {
    return shmem_call(site, [&](const Call& call, Sessions& sessions) {
      const aclshmem_ub_config_t config{static_cast<std::int64_t>(offset), bytes, sync_id};
      const std::string objection = objection_to(config, least_bytes, call.pod().chip());
      if (!objection.empty()) throw CallError(ACLSHMEM_INVALID_VALUE, "{}", objection);
      sessions.require_current().instance().state->*engine = config;
    });
  }
  Core& core = Core::calling(site.name, site.address);
  const aclshmem_ub_config_t config{core.offset_in(isa::Space::Ub, offset), bytes, sync_id};
  if (const std::string objection = objection_to(config, least_bytes, core.chip()); !objection.empty())
    core.fail("{}", objection);
  shmem::State& state = shmem::State::of(core);
  state.instance().state->*engine = config;
  if (engine == &aclshmem_device_host_state_t::mte_config) state.own_mte_config = config;
  return ACLSHMEM_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int aclshmem_my_pe() {
  return ask_instance(TILEPOD_THIS_CALL, -1, [](const Instance& instance) { return instance.rank; });
}

int aclshmem_n_pes() {
  return ask_instance(TILEPOD_THIS_CALL, -1, [](const Instance& instance) { return instance.ranks; });
}

int aclshmem_team_my_pe(aclshmem_team_t team) {
  return ask_team(TILEPOD_THIS_CALL, team,
                  [](const Instance& instance, const shmem::Team& own) { return own.member_of(instance.rank); });
}

int aclshmem_team_n_pes(aclshmem_team_t team) {
  return ask_team(TILEPOD_THIS_CALL, team, [](const Instance&, const shmem::Team& own) { return own.size; });
}

int aclshmem_team_pe_mapping(aclshmem_team_t team, int pe) {
  return ask_team(TILEPOD_THIS_CALL, team, [pe](const Instance&, const shmem::Team& own) { return own.rank_of(pe); });
}

int aclshmem_team_translate_pe(aclshmem_team_t from, int pe, aclshmem_team_t to) {
  return ask_team(TILEPOD_THIS_CALL, from, [&](const Instance& instance, const shmem::Team& source) {
    const shmem::Team* destination = instance.team(to);
    return destination != nullptr ? destination->member_of(source.rank_of(pe)) : -1;
  });
}

void* aclshmem_ptr(void* symmetric, int pe) {
  return ask_instance<void*>(TILEPOD_THIS_CALL, nullptr, [&](const Instance& instance) {
    void* address = instance.on_rank(symmetric, pe);
    Core* core = Core::current();
    if (address != nullptr || core == nullptr) return address;
    if (pe == instance.rank) return symmetric;
    // Kernels work out addresses that they never use, above all for ranks that there are not. Only a use stops them.
    if (pe >= 0 && pe < instance.ranks) core->warn(shmem::why_not_symmetric(instance, symmetric, pe, "the address"));
    return address;
  });
}

aclshmem_device_host_state_t* aclshmemi_get_state() {
  return ask_instance<aclshmem_device_host_state_t*>(TILEPOD_THIS_CALL, nullptr,
                                                     [](const Instance& instance) { return instance.state; });
}

int aclshmemx_instance_ctx_set(uint64_t instance) {
  const CallSite site = TILEPOD_THIS_CALL;
  if (Core::current() != nullptr) {
    shmem::State::of(Core::calling(site.name, site.address)).choose(instance);
    return ACLSHMEM_SUCCESS;
  }
  return shmem_call(site, [&](const Call&, Sessions& sessions) {
    if (instance != 0 && !sessions.by_id.contains(instance))
      throw CallError(ACLSHMEM_INVALID_PARAM, "instance {} is not initialised", instance);
    sessions.choose(instance);
  });
}

int aclshmemx_set_mte_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id) {
  return configure(TILEPOD_THIS_CALL, &aclshmem_device_host_state_t::mte_config, 1, ub_offset, ub_bytes, sync_id);
}

int aclshmemx_set_sdma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id) {
  return configure(TILEPOD_THIS_CALL, &aclshmem_device_host_state_t::sdma_config, ACLSHMEM_SDMA_FLAG_LENGTH, ub_offset,
                   ub_bytes, sync_id);
}

int aclshmemx_set_rdma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id) {
  return configure(TILEPOD_THIS_CALL, &aclshmem_device_host_state_t::rdma_config, ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE,
                   ub_offset, ub_bytes, sync_id);
}

int aclshmemx_set_udma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id) {
  return configure(TILEPOD_THIS_CALL, &aclshmem_device_host_state_t::udma_config, ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE,
                   ub_offset, ub_bytes, sync_id);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
