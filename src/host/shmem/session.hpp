// The host's side of the instances of SHMEM in this process.
#pragma once

#include <optional>

#include "front/shmem/instance.hpp"
#include "host/shmem/heap.hpp"

namespace tilepod::host {

class Session {
 public:
  /// Every rank makes it. This and the other members throw CallError.
  Session(const Call& call, std::shared_ptr<Group> group, const aclshmemx_init_attr_t& attributes);

  const shmem::Instance& instance() const { return instance_; }
  aclshmem_instance_ctx& context() { return context_; }
  const aclshmem_host_state_t& host_state() const { return host_state_; }
  /// The heap on the host is made at first use, by all ranks.
  SymmetricHeap& heap(const Call& call, aclshmem_mem_type_t side);

  /// ACLSHMEM_TEAM_INVALID if this rank is no member.
  aclshmem_team_t add_team(shmem::Team team);
  void remove_team(aclshmem_team_t handle);
  void close(const Call& call);

 private:
  struct DeviceState;

  DeviceState& device_state() const;
  void publish();

  std::shared_ptr<Group> group_;
  std::uint64_t capacity_;
  shmem::Instance instance_;
  aclshmem_instance_ctx context_;
  aclshmem_host_state_t host_state_{};
  fabric::Buffer* state_;
  std::array<std::optional<SymmetricHeap>, 2> heaps_;
  std::vector<fabric::Buffer*> barrier_windows_;
};

struct Sessions {
  static Sessions& get();

  /// Null if there is none.
  Session* current() const;
  /// Throws CallError if there is none.
  Session& require_current() const;
  void choose(std::uint64_t id);

  std::recursive_mutex mutex;
  std::map<std::uint64_t, std::unique_ptr<Session>> by_id;
  std::uint64_t current_id = 0;
  bool wants_encryption = false;
  void (*logger)(int level, const char* message) = nullptr;
};

/// As acl_call, with SHMEM's codes.
int shmem_call(CallSite site, const std::function<void(const Call&, Sessions&)>& body);

}  // namespace tilepod::host
