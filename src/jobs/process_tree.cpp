#include "jobs/process_tree.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

namespace tilepod::jobs {
namespace {

constexpr int kCannotExecute = 127;

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t process = std::atoi(entry.path().filename().c_str());
    std::string line;
    if (process == 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) continue;
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    char state = 0;
    if (pid_t parent = 0; after_name >> state >> parent) children.emplace(parent, process);
  }
  return children;
}

/// MPI gives its shared memory a name only until all ranks have opened it, so a kill before that would leave it.
void remove_start_up_files(pid_t process) {
  const auto remove_if_of_mpi = [](const std::string& file) {
    if (toolchain::starts_with_one_of(file, {"/dev/shm/mpich_shar_tmp", "/dev/shm/ucx_shm_posix_"}))
      unlink(file.c_str());
  };
  const std::filesystem::path folder = fmt::format("/proc/{}", process);
  std::error_code has_ended;
  for (std::filesystem::directory_iterator file(folder / "fd", has_ended); file != end(file); file.increment(has_ended))
    remove_if_of_mpi(read_symlink(*file, has_ended));
  std::ifstream maps(folder / "maps");
  for (std::string line; std::getline(maps, line);)
    remove_if_of_mpi(line.substr(std::min(line.find('/'), line.size())));
}

/// Forks a child that gets `signal` when this process dies.
pid_t fork_dependant(int signal, const std::string& purpose) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + purpose);
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(kCannotExecute);
  return 0;
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// Runs in a process of its own, which outlives a killed parent for long enough to end the command.
int guard(const toolchain::Arguments& command, const toolchain::Redirection& redirection) {
  constexpr timespec kTimeToCleanUp{2, 0};
  const sigset_t endings = set_of({SIGCHLD, SIGTERM, SIGINT, SIGHUP});
  sigprocmask(SIG_BLOCK, &endings, nullptr);
  const pid_t child = start_child(command, SIGKILL, CtrlC::Delivered, [&] {
    dup2(open(redirection.output.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(redirection.errors.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
  });
  int status = SIGKILL;
  bool is_ending = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = sigtimedwait(&endings, nullptr, is_ending ? &kTimeToCleanUp : nullptr);
    if (signal < 0 && errno == EAGAIN) break;
    if (signal > 0 && signal != SIGCHLD && !std::exchange(is_ending, true)) kill(child, SIGTERM);
  }
  if (is_ending) kill_descendants();  // a command that ends by itself may leave a server for the next one
  return toolchain::exit_status_of(status);
}

}  // namespace

void become(const toolchain::Arguments& command) {
  const std::vector<char*> words = toolchain::argv_of(command);
  execvp(words.front(), words.data());
  fmt::print(stderr, "tilepod: cannot run '{}': {}\n", command.front(), std::strerror(errno));
  _exit(kCannotExecute);
}

pid_t start_child(const toolchain::Arguments& command, int signal_if_orphaned, CtrlC ctrl_c,
                  const std::function<void()>& prepare) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (const pid_t child = fork_dependant(signal_if_orphaned, command.front()); child > 0) return child;
  prepare();
  const sigset_t blocked = ctrl_c == CtrlC::Blocked ? set_of({SIGINT}) : set_of({});
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  become(command);
}

int run_guarded(const toolchain::Arguments& command, const toolchain::Redirection& redirection) {
  const pid_t guardian = fork_dependant(SIGTERM, command.front());
  if (guardian == 0) _exit(guard(command, redirection));
  int status = 0;
  do {
    if (toolchain::DeferredSignals::is_pending()) kill(guardian, SIGTERM);
  } while (waitpid(guardian, &status, 0) < 0 && errno == EINTR);
  return toolchain::exit_status_of(status);
}

std::vector<pid_t> signal_descendants(int signal) {
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  // Parents come first, so that none sees its children die and complains.
  std::vector<pid_t> family{getpid()};
  for (std::size_t next = 0; next < family.size(); ++next) {
    for (auto [child, end] = children.equal_range(family[next]); child != end; ++child) {
      kill(child->second, signal);
      family.push_back(child->second);
    }
  }
  return {family.begin() + 1, family.end()};
}

void kill_descendants() {
  const std::vector<pid_t> family = signal_descendants(SIGSTOP);
  std::ranges::for_each(family, remove_start_up_files);
  do {
    signal_descendants(SIGKILL);
  } while (waitpid(-1, nullptr, 0) > 0 || errno == EINTR);
}

std::string describe_ending(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  return fmt::format("{} by signal {} ({})", signal == SIGKILL || signal == SIGTERM ? "was killed" : "crashed, ended",
                     signal, strsignal(signal));
}

}  // namespace tilepod::jobs
