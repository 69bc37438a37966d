// Which threads of this process could still help a waiting kernel.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <mutex>
#include <set>

namespace tilepod::runtime {

std::set<pid_t> threads_of_process();

/// What the least idle of the threads is doing.
enum class HostActivity : std::uint8_t {
  Waiting,  // only another thread can wake it
  Blocked,  // in a system call that may end by itself
  Running,
};

/// From the first call on, only the threads that were named so are surveyed. A Python process has many others, such as
/// PyTorch's pools, which spin or poll and never launch work.
void name_launching_thread(pid_t thread);
bool surveys_only_named_threads();

/// Surveys all threads but those in `known`. One that waits for `held`, the caller's lock, is about to go on.
HostActivity activity_of_other_threads(const std::set<pid_t>& known, const std::mutex& held);

/// A quick test, which may miss.
bool are_the_only_threads(const std::set<pid_t>& known);

}  // namespace tilepod::runtime
