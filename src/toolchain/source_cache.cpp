#include "toolchain/source_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <sstream>

#include "toolchain/command_line.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/files.hpp"
#include "toolchain/manifest.hpp"
#include "toolchain/process.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRules = "rules.d";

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
  const Arguments context{fs::current_path(),       source,
                          installation.prefix,      Compiler::find(),
                          variable("CPATH"),        variable("CPLUS_INCLUDE_PATH"),
                          variable("LIBRARY_PATH"), variable(kPtoHeadersVariable)};
  std::string key;
  for (const std::string& part : joined(context, flags)) key.append(part).push_back('\0');
  fs::path entry = cache_root() / digest(key);
  std::error_code error;
  fs::create_directories(entry, error);
  if (error) throw UsageError(fmt::format("cannot make the cache folder '{}': {}", entry.string(), error.message()));
  return entry;
}

Arguments include_folders_of(const Installation& installation, const CommandLine& line) {
  Arguments folders = joined({installation.include_folder(), "/usr/local/include"}, line.include_folders);
  if (!line.pto_headers.empty()) folders.push_back(line.pto_headers);
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    std::istringstream list(variable(name).empty() ? "" : variable(name) + ":");
    for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder.empty() ? "." : folder);
  }
  return folders;
}

}  // namespace

bool is_source_file(const fs::path& path) {
  return has_cxx_extension(path.string()) || has_kernel_extension(path.string());
}

fs::path precompiled_folder() { return cache_root() / "headers"; }

Arguments command_for_source(const fs::path& source, const Arguments& flags) {
  return joined({"-O2", "-xcce", source, "-xnone"}, flags);
}

Arguments own_sources_of(const Installation& installation, const fs::path& program) {
  Arguments sources = prerequisites_of(read_file(program.parent_path().parent_path() / kRules));
  const std::string own_headers = fs::canonical(installation.include_folder()) / "";
  std::erase_if(sources, [&own_headers](const std::string& path) {
    return starts_with_one_of(fs::weakly_canonical(path).string(), {"/usr/include/", "/usr/lib/", own_headers});
  });
  return sources;
}

fs::path build_cached(const Installation& installation, const fs::path& source, const std::vector<std::string>& flags) {
  const Arguments expanded = expand_response_files(flags);
  const fs::path entry = make_entry(installation, source, expanded);
  const FolderLock lock(entry);
  fs::path program = entry / "bin" / source.stem();
  const fs::path manifest = entry / "manifest";
  const fs::path kept_warnings = entry / "warnings";
  if (fs::exists(program) && is_current(manifest)) {
    fmt::print(stderr, "{}", read_file(kept_warnings));
    return program;
  }

  if (is_on_terminal()) fmt::print(stderr, "tilepod: building {}\n", source.filename().string());
  fs::remove(manifest);
  const auto started = std::chrono::system_clock::now();
  const fs::path draft = entry / "draft";
  const fs::path rules = entry / kRules;
  const Arguments command = joined(command_for_source(source, expanded), {"-MD", "-MF", rules, "-o", draft});
  std::string warnings;
  if (compile(installation, command, {precompiled_folder(), fs::exists(rules)}, &warnings) != 0)
    throw UsageError(fmt::format("{} did not build", source.string()));
  // Renaming leaves a job that still runs the old program undisturbed.
  fs::create_directory(program.parent_path());
  fs::rename(draft, program);

  write_file(kept_warnings, warnings);

  const CommandLine line = parse_command_line(command);
  Arguments tools{installation.program(), installation.runtime_library(), installation.wrap_library(),
                  Compiler::find()};
  if (const auto clang = find_program("clang++")) tools.push_back(*clang);  // for Ascend C
  write_manifest(
      manifest,
      {prerequisites_of(read_file(rules)), joined(line.link_inputs, tools), include_folders_of(installation, line)},
      started);
  return program;
}

}  // namespace tilepod::toolchain
