// One of SHMEM's calls on a core, and what the core keeps between them.
#pragma once

#include "front/ascend_c/call.hpp"
#include "front/shmem/instance.hpp"
#include "shmem/entries.hpp"

namespace tilepod::shmem {

using events::Purpose;
using isa::Pipe;
using isa::Space;
using machine::Core;
using machine::Fault;
using machine::Severity;
using machine::Use;

class State : public machine::LanguageState {
 public:
  explicit State(Core& core) : core_(core) {}

  static State& of(Core& core) { return core.state_of<State>(machine::Language::Shmem); }

  /// Instance 0, unless the kernel has chosen another. Stops the job if there is none.
  const Instance& instance() { return instance_ != nullptr ? *instance_ : choose(0); }
  const Instance& choose(std::uint64_t id);
  /// The staging buffer of the calls that are given none.
  Scratch default_staging();

  /// A core keeps seeing what it has set itself, whatever other cores set.
  std::optional<aclshmem_ub_config_t> own_mte_config;
  std::uint64_t sdma_posts = 0;
  std::map<int, std::int64_t> frame_starts;

 private:
  Core& core_;
  const Instance* instance_ = nullptr;
};

class Call : public intrinsics::Call {
 public:
  Call(const char* name, const void* site, Purpose purpose = Purpose::Shmem) : intrinsics::Call(name, site) {
    core.note_purpose(purpose);
  }

  const Instance& instance() const { return State::of(core).instance(); }
  bool is_skipped_by_cube() const { return ascend_c::is_for_other_kind(false, core.instruction(), core.last_site()); }
  /// Stops the job unless the address is symmetric and the rank exists. `role` names the address.
  void* on_rank(const void* symmetric, int pe, const char* role) const;
  /// Stops the job unless the scratch lies in UB and has a valid sync_id.
  void check(const Scratch& scratch) const;
  /// Those of the heap that `buffer` is. Null if it is none, lies on another host, or the job is observed.
  ReplacedSignals* replaced_signals(const fabric::Buffer* buffer) const;
  /// The call overwrites these bytes of UB, although the kernel has not given them to it.
  void note_borrowed(const void* data, std::int64_t bytes) const;
};

inline bool is_in_ub(const Core& core, const void* pointer) {
  return static_cast<std::size_t>(static_cast<const std::byte*>(pointer) - core.buffer_base(Space::Ub)) <
         runtime::kSpanPerBuffer;
}

/// Why Instance::on_rank has given null.
events::Violation why_not_symmetric(const Instance& instance, const void* address, int pe, const char* role);

}  // namespace tilepod::shmem
