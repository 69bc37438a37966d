#include "runtime/thread_census.hpp"

#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <filesystem>
#include <fstream>

namespace tilepod::runtime {
namespace {

HostActivity activity_of(pid_t thread, const std::mutex& held) {
  // The file holds "running", or the number and arguments of the system call that the thread is blocked in.
  std::ifstream file(fmt::format("/proc/self/task/{}/syscall", thread));
  long call = 0;
  std::uint64_t address = 0;
  std::uint64_t operation = 0;
  std::uint64_t value = 0;
  std::uint64_t timeout = 0;
  if (!(file >> call >> std::hex >> address >> operation >> value >> timeout)) return HostActivity::Running;
  if (call == SYS_futex && address - reinterpret_cast<std::uintptr_t>(&held) < sizeof held)
    return HostActivity::Running;
  const std::uint64_t command = operation & FUTEX_CMD_MASK;
  const bool waits = call == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && timeout == 0;
  return waits ? HostActivity::Waiting : HostActivity::Blocked;
}

}  // namespace

std::set<pid_t> threads_of_process() {
  std::set<pid_t> threads;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    threads.insert(std::stoi(entry.path().filename()));
  }
  return threads;
}

HostActivity activity_of_other_threads(const std::set<pid_t>& known, const std::mutex& held) {
  // The folder has a link for each thread, which settles the usual case with one system call.
  std::error_code ignored;
  if (std::filesystem::hard_link_count("/proc/self/task", ignored) == known.size() + 2) return HostActivity::Waiting;
  HostActivity most = HostActivity::Waiting;
  // Twice, because a thread may wake one that was surveyed already and then go to sleep itself.
  for (int pass = 0; pass < 2 && most == HostActivity::Waiting; ++pass) {
    for (const pid_t thread : threads_of_process()) {
      if (!known.contains(thread)) most = std::max(most, activity_of(thread, held));
    }
  }
  return most;
}

}  // namespace tilepod::runtime
