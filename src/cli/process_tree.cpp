#include "cli/process_tree.hpp"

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

namespace tilepod::cli {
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

}  // namespace

pid_t start_child(const toolchain::Arguments& command, int signal_if_orphaned, CtrlC ctrl_c) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.front());
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, signal_if_orphaned);
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(ctrl_c == CtrlC::Blocked ? SIG_BLOCK : SIG_UNBLOCK, &interrupt, nullptr);
  execvp(words.front(), words.data());
  fmt::print(stderr, "tilepod: cannot run '{}': {}\n", command.front(), std::strerror(errno));
  _exit(kCannotExecute);
}

void signal_descendants(int signal) {
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  // Parents come first, so that none sees its children die and complains.
  std::vector<pid_t> family{getpid()};
  for (std::size_t next = 0; next < family.size(); ++next) {
    for (auto [child, end] = children.equal_range(family[next]); child != end; ++child) {
      kill(child->second, signal);
      family.push_back(child->second);
    }
  }
}

void kill_descendants() {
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

}  // namespace tilepod::cli
