// The kernels that the program has, and what a launch of one asks for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/connections.hpp"
#include "tilepod/entry/launch.hpp"

namespace tilepod::runtime {

inline constexpr std::int64_t kMaxBlocks = 65535;

struct Launch {
  entry::KernelInfo kernel;
  const char* identity = "";
  entry::KernelBody cube_body;
  entry::KernelBody vector_body;
  std::vector<std::byte> arguments;
  std::int64_t blocks;
  const void* site;
  /// `site` and, as far as they are known, the calls that led to it. Libraries launch for their users.
  std::vector<const void*> stack;
  /// The lines of a Python program that have led to it, the innermost first.
  std::vector<const void*> script_calls;
  /// In a checked job, the arguments that point into the host's own memory.
  std::vector<const std::byte*> host_pointers;
  /// Called as a function, as for a CPU simulator: it may use any core's buffers, and the host's memory.
  bool is_plain_call;
  std::shared_ptr<const Connections> connections;

  std::string name() const;
  bool has_shmem() const { return !connections->shmem_instances.empty(); }
};

struct KernelCode {
  entry::KernelBody body = nullptr;  // null if the kernel has no code for that kind of core
  bool is_busy = false;              // only known of Ascend C
};

void register_kernel(const char* unit, const char* identity, entry::CoreKind kind, KernelCode code);
KernelCode find_kernel(const char* unit, const char* identity, entry::CoreKind kind);

}  // namespace tilepod::runtime
