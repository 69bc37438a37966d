// Kernels, and their launches as tasks of a stream.
#pragma once

#include "device/cross_core_flags.hpp"
#include "device/stream.hpp"
#include "tilepod/entry/launch.hpp"

namespace tilepod::device {

inline constexpr std::int64_t kMaxBlocks = 65535;

struct Launch {
  entry::KernelInfo kernel;
  entry::KernelBody cube_body;
  entry::KernelBody vector_body;
  std::vector<std::byte> arguments;
  std::int64_t blocks;
  const void* site;
  /// Called as a function, as for a CPU simulator: it may use any core's buffers, and the host's memory.
  bool is_plain_call;
  std::shared_ptr<const WindowLayout> window_layout;

  // Set once it runs.
  events::ActorId stream{};
  std::uint64_t task = 0;
  std::atomic<std::int64_t> blocks_finished = 0;
  CrossCoreFlags cross_core_flags;

  std::string name() const;
};

void register_kernel(const char* unit, const char* signature, entry::CoreKind kind, entry::KernelBody body);
/// Null if the kernel has no code for that kind of core.
entry::KernelBody find_kernel(const entry::KernelInfo& kernel, entry::CoreKind kind);

/// Starts the blocks as cores come free, and ends when all have finished.
Stream::Task kernel_task(Device& device, std::shared_ptr<Launch> launch);

}  // namespace tilepod::device
