// Runs the compiler and the binary tools.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

/// Files for a process's output streams. An empty path leaves the stream as ours.
struct Redirection {
  std::filesystem::path output = {};
  std::filesystem::path errors = {};
};

/// For exec and its kin. It points into `command`.
std::vector<char*> argv_of(const Arguments& command);

/// These two give the exit status as a shell does.
int exit_status_of(int wait_status);
inline int exit_status_after_signal(int signal) { return 128 + signal; }

/// A child process. One that nobody waited for is ended with its owner.
class Process {
 public:
  explicit Process(const Arguments& command, const Redirection& redirection = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// The exit status, or 128 plus the signal that ended the process.
  int wait();

 private:
  pid_t id_ = 0;
};

inline int run(const Arguments& command, const Redirection& redirection = {}) {
  return Process(command, redirection).wait();
}

/// Looks `name` up as the shell would.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Of the environment. Empty if it is not set.
std::string variable(const char* name);
/// Whether standard error may get progress and colour.
bool is_on_terminal();

/// While one exists, Ctrl-C and its kin end the child processes, and end this process only once it is gone.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  static bool is_pending();
  /// For long work, which then unwinds to where the signal takes effect.
  static void throw_if_pending();

 private:
  std::vector<int> signals_;
};

/// A private folder for intermediate files, which goes also after Ctrl-C.
class ScratchFolder {
 public:
  /// In TMPDIR.
  ScratchFolder();
  explicit ScratchFolder(const std::filesystem::path& parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  /// A path in the folder that no other call returns.
  std::filesystem::path new_file(std::string_view name);
  const std::filesystem::path& path() const { return path_; }

 private:
  DeferredSignals signals_;
  std::filesystem::path path_;
  int files_ = 0;
};

}  // namespace tilepod::toolchain
