#include "host/shmem/session.hpp"

#include "host/acl/allocations.hpp"
#include "host/acl/streams.hpp"
#include "host/shmem/notifies.hpp"
#include "shmem/host.hpp"

aclshmem_host_state_t g_state_host;

namespace tilepod::host {
namespace {

constexpr aclshmem_ub_config_t kDefaultStaging{0, 16 << 10, 0};
constexpr aclshmem_ub_config_t kDefaultScratch{191 << 10, ACLSHMEM_SDMA_FLAG_LENGTH, 0};
/// So many teams of the same ranks can be in barriers at the same time.
constexpr std::size_t kBarriersOfSameRanks = 4;

/// Numbers every set of ranks that can be a team. Ranks make teams without talking to each other, so the place of a
/// team's barrier must follow from its members alone. A team of fewer than two gets the number after the last.
std::size_t number_of_members(const shmem::Team& team, int ranks) {
  std::size_t number = 0;
  for (int stride = 1; stride < ranks; ++stride) {
    for (int start = 0; start + stride < ranks; ++start) {
      if (stride == team.stride && start == team.start && team.size > 1) return number + team.size - 2;
      number += (ranks - 1 - start) / stride;
    }
  }
  return number;
}

std::size_t barrier_offset(const shmem::Team& team, int ranks, std::size_t copy) {
  return sizeof(shmem::ReplacedSignals) +
         (number_of_members(team, ranks) * kBarriersOfSameRanks + copy) * ranks * sizeof(shmem::BarrierLine);
}

bool counts_cycles(int rank) {
  try {
    return runtime::number_from_environment("SHMEM_CYCLE_PROF_PE", 0, ACLSHMEM_MAX_PES) == rank;
  } catch (const std::invalid_argument& error) {
    throw CallError(ACLSHMEM_INVALID_VALUE, "{}", error.what());
  }
}

}  // namespace

struct Session::DeviceState {
  aclshmem_device_host_state_t shown;
  std::array<std::array<void*, fabric::kMaxRanksInCommunicator>, 2> heap_bases;
  std::array<aclshmemx_team_t, ACLSHMEM_MAX_TEAMS> teams;
  aclshmem_prof_pe_t cycle_counts;
};

Session::Session(const Call& call, std::shared_ptr<Group> group, const aclshmemx_init_attr_t& attributes)
    : group_(std::move(group)),
      capacity_(attributes.local_mem_size),
      instance_{attributes.instance_id, attributes.my_pe, attributes.n_pes, attributes.option_attr.data_op_engine_type},
      context_{attributes.instance_id, this},
      state_(&allocate(call, group_->device(), sizeof(DeviceState), fabric::BufferKind::Internal)) {
  aclshmem_device_host_state_t& state = *(instance_.state = &device_state().shown);
  state.mype = device_state().cycle_counts.pe_id = instance_.rank;
  state.npes = instance_.ranks;
  state.p2p_host_heap_base = device_state().heap_bases[HOST_SIDE].data();
  state.p2p_device_heap_base = device_state().heap_bases[DEVICE_SIDE].data();
  std::fill_n(
      state.topo_list, instance_.ranks,
      ACLSHMEM_TRANSPORT_MTE | ((instance_.engines & ACLSHMEM_DATA_OP_SDMA) != 0 ? ACLSHMEM_TRANSPORT_SDMA : 0));
  state.is_aclshmem_initialized = true;
  state.mte_config = kDefaultStaging;
  state.sdma_config = state.rdma_config = state.udma_config = kDefaultScratch;
  state.profs = counts_cycles(instance_.rank) ? &device_state().cycle_counts : nullptr;

  const std::size_t bytes = barrier_offset({0, 1, 0}, instance_.ranks, kBarriersOfSameRanks);
  for (const SharedPlace& place : group_->share(call, allocate_cleared_window(call, group_->device(), bytes).data)) {
    barrier_windows_.push_back(place.buffer);
    instance_.barrier_windows.push_back(place.address);
  }
  for (int core = 0; core < group_->device().chip().vector_cores; ++core) {
    instance_.notifies.push_back(std::make_shared<runtime::Notify>(events::key_of(state_->control->id, core)));
    if (core < ACLSHMEM_MAX_AIV_PER_NPU) host_state_.notify_arr[core] = notifies().add(instance_.notifies.back());
  }
  host_state_.default_stream = open_stream(call);
  heap(call, DEVICE_SIDE);
  add_team({0, 1, instance_.ranks});
}

Session::DeviceState& Session::device_state() const { return *reinterpret_cast<DeviceState*>(state_->data); }

void Session::publish() {
  group_->device().connections().change([this](runtime::Connections& connections) {
    connections.shmem_instances[instance_.id] = std::make_shared<shmem::Instance>(instance_);
  });
}

SymmetricHeap& Session::heap(const Call& call, aclshmem_mem_type_t side) {
  if (side != HOST_SIDE && side != DEVICE_SIDE)
    throw CallError(ACLSHMEM_INVALID_PARAM, "{} is no aclshmem_mem_type_t", static_cast<int>(side));
  if (heaps_[side]) return *heaps_[side];
  if (side == HOST_SIDE) meet_in(call, *group_, Collective::AllocateOnHost);
  SymmetricHeap& made = heaps_[side].emplace(call, *group_, capacity_, side == HOST_SIDE);
  shmem::Instance::Heap& view = instance_.heaps[side];
  for (const fabric::Buffer* window : made.windows()) view.by_rank.push_back(window->data);
  std::ranges::copy(view.by_rank, device_state().heap_bases[side].begin());
  instance_.state->heap_size = view.bytes = made.own().bytes;
  (side == HOST_SIDE ? instance_.state->host_heap_base : instance_.state->heap_base) = made.own().data;
  publish();
  return made;
}

aclshmem_team_t Session::add_team(shmem::Team team) {
  const int member = team.member_of(instance_.rank);
  if (member < 0) return ACLSHMEM_TEAM_INVALID;
  aclshmem_team_t handle = 0;
  while (instance_.teams.contains(handle)) ++handle;
  if (handle == ACLSHMEM_MAX_TEAMS)
    throw CallError(ACLSHMEM_INNER_ERROR, "a rank has at most {} teams", ACLSHMEM_MAX_TEAMS);
  for (std::size_t copy = 0; copy < kBarriersOfSameRanks; ++copy) {
    team.barrier_offset = barrier_offset(team, instance_.ranks, copy);
    if (std::ranges::count(instance_.teams, team.barrier_offset,
                           [](const auto& other) { return other.second.barrier_offset; }) == 0)
      break;
  }
  instance_.teams.emplace(handle, team);
  instance_.state->team_pools[handle] =
      &(device_state().teams[handle] = {member, team.start, team.stride, team.size, handle, {}});
  publish();
  return handle;
}

void Session::remove_team(aclshmem_team_t handle) {
  instance_.teams.erase(handle);
  publish();
}

void Session::close(const Call& call) {
  close_stream(call, host_state_.default_stream);
  meet_in(call, *group_, Collective::Finalize);
  runtime::Device& device = group_->device();
  device.connections().change(
      [this](runtime::Connections& connections) { connections.shmem_instances.erase(instance_.id); });
  for (const std::optional<SymmetricHeap>& made : heaps_) {
    if (made) group_->close_windows(call, made->windows());
  }
  group_->close_windows(call, barrier_windows_);
  release(call, device, *state_);
  for (void* notify : host_state_.notify_arr) {
    if (notify != nullptr) notifies().take(notify);
  }
}

Sessions& Sessions::get() {
  static Sessions& instance = *new Sessions;  // never destroyed: static destructors may finalise
  return instance;
}

Session* Sessions::current() const {
  const auto found = by_id.find(current_id);
  return found != by_id.end() ? found->second.get() : nullptr;
}

Session& Sessions::require_current() const {
  if (current() == nullptr) {
    throw CallError(ACLSHMEM_NOT_INITED,
                    "SHMEM is not initialised; call aclshmemx_init_attr first, and look at its result");
  }
  return *current();
}

void Sessions::choose(std::uint64_t id) {
  current_id = id;
  g_state_host = current() != nullptr ? current()->host_state() : aclshmem_host_state_t{};
}

int shmem_call(CallSite site, const std::function<void(const Call&, Sessions&)>& body) {
  constexpr int kLevelOfErrors = 3;
  Sessions& sessions = Sessions::get();
  const int code = run_call(site, ACLSHMEM_INNER_ERROR, [&](const Call& call) {
    const std::lock_guard guard(sessions.mutex);
    body(call, sessions);
  });
  if (code != 0 && sessions.logger != nullptr)
    sessions.logger(kLevelOfErrors, runtime::HostThread::current().history().failure.c_str());
  return code > 0 ? ACLSHMEM_INVALID_PARAM : code;
}

}  // namespace tilepod::host
