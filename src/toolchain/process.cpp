#include "toolchain/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>
#include <utility>

#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

volatile std::sig_atomic_t pending_signal = 0;

void defer_signal(int number) { pending_signal = number; }

bool is_executable(const std::filesystem::path& path) {
  return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path);
}

}  // namespace

std::vector<char*> argv_of(const Arguments& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  return words;
}

int exit_status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : exit_status_after_signal(WTERMSIG(wait_status));
}

Process::Process(const Arguments& command, const Redirection& redirection) {
  const std::vector<char*> words = argv_of(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const std::filesystem::path& file) {
    if (file.empty()) return;
    posix_spawn_file_actions_addopen(&actions, stream, file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  };
  redirect(STDOUT_FILENO, redirection.output);
  redirect(STDERR_FILENO, redirection.errors);
  const int error = posix_spawnp(&id_, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw UsageError(fmt::format("cannot run '{}': {}", command.front(), std::strerror(error)));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  wait();
}

int Process::wait() {
  const pid_t id = std::exchange(id_, 0);
  int status = 0;
  pid_t ended = 0;
  do {
    if (pending_signal != 0) kill(id, pending_signal);
    ended = waitpid(id, &status, 0);
  } while (ended < 0 && errno == EINTR);
  return ended < 0 ? 1 : exit_status_of(status);
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (is_executable(name)) return name;
    return std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (is_executable(candidate)) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_on_terminal() { return isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb"; }

DeferredSignals::DeferredSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = defer_signal;
    action.sa_flags = 0;  // waitpid must return, so that the signal reaches the child
    sigaction(number, &action, nullptr);
    signals_.push_back(number);
  }
}

DeferredSignals::~DeferredSignals() {
  for (const int number : signals_) std::signal(number, SIG_DFL);
  // A write past the limit on file sizes has failed, and its error says so.
  if (pending_signal != 0 && pending_signal != SIGXFSZ) std::raise(pending_signal);
}

bool DeferredSignals::is_pending() { return pending_signal != 0; }

void DeferredSignals::throw_if_pending() {
  if (is_pending()) throw std::runtime_error(strsignal(pending_signal));
}

ScratchFolder::ScratchFolder() : ScratchFolder(variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR")) {}

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::string name = parent / ".tilepod-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw UsageError(fmt::format("cannot write in '{}': {}", parent.string(), std::strerror(errno)));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::new_file(std::string_view name) {
  return path_ / fmt::format("{}-{}", ++files_, name);
}

}  // namespace tilepod::toolchain
