#include "runtime/thread_census.hpp"

#include <fmt/core.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>

namespace tilepod::runtime {
namespace {

struct NamedThreads {
  std::mutex mutex;
  std::set<pid_t> threads;
};

std::atomic<NamedThreads*> named_threads = nullptr;

std::set<pid_t> threads_to_survey() {
  NamedThreads* named = named_threads;
  if (named == nullptr) return threads_of_process();
  const std::lock_guard guard(named->mutex);
  std::erase_if(named->threads, [](pid_t thread) { return tgkill(getpid(), thread, 0) != 0; });
  return named->threads;
}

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

void name_launching_thread(pid_t thread) {
  [[maybe_unused]] static const int kIsSetUp = [] {
    named_threads = new NamedThreads;
    return pthread_atfork(nullptr, nullptr, [] { named_threads = new NamedThreads{{}, {gettid()}}; });
  }();
  const std::lock_guard guard(named_threads.load()->mutex);
  named_threads.load()->threads.insert(thread);
}

bool surveys_only_named_threads() { return named_threads != nullptr; }

bool are_the_only_threads(const std::set<pid_t>& known) {
  // The folder has a link for each thread.
  std::error_code ignored;
  return !surveys_only_named_threads() &&
         std::filesystem::hard_link_count("/proc/self/task", ignored) == known.size() + 2;
}

HostActivity activity_of_other_threads(const std::set<pid_t>& known, const std::mutex& held) {
  HostActivity most = HostActivity::Waiting;
  // Twice, because a thread may wake one that was surveyed already and then go to sleep itself.
  for (int pass = 0; pass < 2 && most == HostActivity::Waiting; ++pass) {
    for (const pid_t thread : threads_to_survey()) {
      if (!known.contains(thread)) most = std::max(most, activity_of(thread, held));
    }
  }
  return most;
}

}  // namespace tilepod::runtime
