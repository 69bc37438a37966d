#include "toolchain/source_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <sstream>

#include "toolchain/command_line.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/files.hpp"
#include "toolchain/process.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::toolchain {
namespace {

namespace fs = std::filesystem;

/// Makes a second job wait for the first one's build. The kernel releases it if its holder dies.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) {
      throw UsageError(fmt::format("cannot lock the cache folder '{}': {}", folder.string(), std::strerror(errno)));
    }
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

fs::path cache_root() {
  if (const fs::path chosen = variable("XDG_CACHE_HOME"); chosen.is_absolute()) return chosen / "tilepod";
  if (const fs::path home = variable("HOME"); !home.empty()) return home / ".cache/tilepod";
  throw UsageError("there is no folder for built programs: set HOME or XDG_CACHE_HOME");
}

/// One folder for each way of building a source, so that editing the source does not make the cache grow.
fs::path make_entry(const Installation& installation, const fs::path& source, const Arguments& flags) {
  // Relative paths in the flags, and the source's name in reports, depend on the working folder.
  const Arguments context{fs::current_path(),      source,
                          installation.prefix,     Compiler::find(),
                          variable("CPATH"),       variable("CPLUS_INCLUDE_PATH"),
                          variable("LIBRARY_PATH")};
  std::string key;
  for (const std::string& part : joined(context, flags)) key.append(part).push_back('\0');
  fs::path entry = cache_root() / digest(key);
  std::error_code error;
  fs::create_directories(entry, error);
  if (error) throw UsageError(fmt::format("cannot make the cache folder '{}': {}", entry.string(), error.message()));
  return entry;
}

/// A manifest line, which changes whenever the file does.
std::string stamp_of(const std::string& file) {
  std::error_code ignored;
  return fmt::format("{}:{} {}", fs::last_write_time(file, ignored).time_since_epoch().count(),
                     fs::file_size(file, ignored), file);
}

bool is_current(const fs::path& manifest) {
  if (!fs::exists(manifest)) return false;
  std::istringstream lines(read_file(manifest));
  for (std::string line; std::getline(lines, line);) {
    if (line != stamp_of(line.substr(line.find(' ') + 1))) return false;
  }
  return true;
}

/// Writes none if a file changed during the build, since the program may have been made from its old content.
void write_manifest(const fs::path& manifest, const Arguments& inputs, fs::file_time_type started) {
  std::string stamps;
  for (const std::string& file : std::set(inputs.begin(), inputs.end())) {
    std::error_code ignored;
    const fs::file_time_type changed = fs::last_write_time(file, ignored);
    if (changed > started && changed <= fs::file_time_type::clock::now()) return;
    stamps += stamp_of(file) + "\n";
  }
  const fs::path draft = manifest.string() + ".new";
  write_file(draft, stamps);
  fs::rename(draft, manifest);
}

}  // namespace

bool is_source_file(const fs::path& path) {
  return has_cxx_extension(path.string()) || has_kernel_extension(path.string());
}

fs::path build_cached(const Installation& installation, const fs::path& source, const std::vector<std::string>& flags) {
  const Arguments expanded = expand_response_files(flags);
  const fs::path entry = make_entry(installation, source, expanded);
  const FolderLock lock(entry);
  fs::path program = entry / "bin" / source.stem();
  const fs::path manifest = entry / "manifest";
  if (fs::exists(program) && is_current(manifest)) return program;

  if (is_on_terminal()) fmt::print(stderr, "tilepod: building {}\n", source.filename().string());
  fs::remove(manifest);
  const fs::file_time_type started = fs::file_time_type::clock::now();
  const fs::path draft = entry / "draft";
  const fs::path rules = entry / "rules.d";
  const Arguments command =
      joined({"-O2", "-xcce", source, "-xnone"}, joined(expanded, {"-MD", "-MF", rules, "-o", draft}));
  if (compile(installation, command) != 0) throw BuildFailed(fmt::format("{} did not build", source.string()));
  // Renaming leaves a job that still runs the old program undisturbed.
  fs::create_directory(program.parent_path());
  fs::rename(draft, program);

  Arguments inputs = joined(prerequisites_of(read_file(rules)), parse_command_line(command).link_inputs);
  append(inputs,
         {installation.program(), installation.runtime_library(), installation.wrap_library(), Compiler::find()});
  write_manifest(manifest, inputs, started);
  return program;
}

}  // namespace tilepod::toolchain
