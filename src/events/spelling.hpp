// The calls that cures name, in the language of the kernel.
#pragma once

#include <fmt/core.h>

#include "tilepod/isa/units.hpp"

namespace tilepod::events {

inline std::string hard_event_name(isa::Pipe source, isa::Pipe destination) {
  constexpr std::size_t kPrefix = std::string_view("PIPE_").size();
  return fmt::format("HardEvent::{}_{}", name_of(source) + kPrefix, name_of(destination) + kPrefix);
}

inline constexpr const char* kCureForSyncId =
    "wait for your flag first, or give SHMEM another sync_id; calls that take none use 0, until "
    "aclshmemx_set_mte_config chooses another";

struct Spelling {
  bool is_ascend_c = false;
  bool has_shmem = false;

  const char* either(const char* in_pto, const char* in_ascend_c) const { return is_ascend_c ? in_ascend_c : in_pto; }

  std::string flag(isa::Pipe source, isa::Pipe destination, std::string_view id) const {
    return is_ascend_c ? fmt::format("<{}>({})", hard_event_name(source, destination), id)
                       : fmt::format("({}, {}, {})", name_of(source), name_of(destination), id);
  }
  std::string flag(isa::Pipe source, isa::Pipe destination, int id) const {
    return flag(source, destination, fmt::format("EVENT_ID{}", id));
  }
  const char* set_flag() const { return either("set_flag", "SetFlag"); }
  const char* wait_flag() const { return either("wait_flag", "WaitFlag"); }
  std::string barrier(isa::Pipe pipe) const {
    return is_ascend_c ? fmt::format("PipeBarrier<{}>()", name_of(pipe))
                       : fmt::format("pipe_barrier({})", name_of(pipe));
  }
  /// Ends a cure that drains the pipes or cleans the cache.
  const char* or_quiet() const { return has_shmem ? ", or aclshmem_quiet()" : ""; }
  const char* fence() const { return either("dsb(DSB_DDR)", "DataSyncBarrier<MemDsbT::DDR>()"); }
  const char* clean_line() const {
    return either("dcci(address, SINGLE_CACHE_LINE)",
                  "DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(tensor)");
  }
};

}  // namespace tilepod::events
