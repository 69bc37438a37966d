#include "toolchain/manifest.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "toolchain/files.hpp"

namespace tilepod::toolchain {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<std::string>;
using Time = std::chrono::system_clock::time_point;

Time time_of(const timespec& time) {
  return Time(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

struct Stamp {
  std::string line;
  Time changed{};
};

/// An editor or an archive may keep a file's size and time, but none can keep the time of its inode's last change.
Stamp stamp_of(const std::string& file) {
  struct stat facts {};
  if (stat(file.c_str(), &facts) != 0) return {"- " + file};
  const Time changed = time_of(facts.st_ctim);
  return {fmt::format("{}:{}:{}:{} {}", changed.time_since_epoch().count(),
                      time_of(facts.st_mtim).time_since_epoch().count(), facts.st_size, facts.st_ino, file),
          changed};
}

bool is_of_system(const std::string& file) { return starts_with_one_of(file, {"/usr/include/", "/usr/lib/"}); }

/// Adds what `__has_include` asks for in the text. False if a macro gives the name.
bool add_probed_names(std::string_view text, Paths& names) {
  constexpr std::string_view kProbe = "__has_include";
  for (std::size_t at = text.find(kProbe); at != std::string_view::npos; at = text.find(kProbe, at + 1)) {
    const std::size_t open = text.find_first_not_of("_next \t", at + kProbe.size());
    if (open == std::string_view::npos || text[open] != '(') continue;
    const std::size_t first = text.find_first_not_of(" \t", open + 1);
    if (first == std::string_view::npos || (text[first] != '"' && text[first] != '<')) return false;
    names.emplace(text.substr(first + 1, text.find_first_of("\">\n", first + 1) - first - 1));
  }
  return true;
}

/// A header may have been asked for by any tail of its path.
void add_tails(const std::string& text, Paths& names) {
  names.insert(text);
  for (std::size_t slash = text.find('/'); slash != std::string::npos; slash = text.find('/', slash + 1))
    names.emplace(text.substr(slash + 1));
}

/// Adds the file that each name finds in `folder`, or else the first part of it that is missing there.
void add_places(const Paths& names, const std::string& folder, Paths& places) {
  std::map<std::string, bool> is_folder;
  for (const std::string& name : names) {
    const std::string place = name.starts_with('/') ? name : fmt::format("{}/{}", folder, name);
    for (std::size_t end = name.starts_with('/') ? place.size() : folder.size();;
         end = std::min(place.find('/', end + 1), place.size())) {
      const auto [known, is_new] = is_folder.try_emplace(place.substr(0, end));
      std::error_code ignored;
      if (is_new && !(known->second = fs::is_directory(known->first, ignored))) places.insert(known->first);
      if (!known->second || end == place.size()) break;
    }
  }
}

std::optional<Paths> watched_paths(const BuildInputs& inputs) {
  Paths folders(inputs.include_folders.begin(), inputs.include_folders.end());
  Paths probed;
  Paths names;
  for (const std::string& text : inputs.texts) {
    add_tails(text, names);
    if (is_of_system(text)) continue;
    if (fs::is_regular_file(text) && !add_probed_names(read_file(text), probed)) return std::nullopt;
    if (!text.starts_with(inputs.include_folders.front() + "/")) folders.insert(fs::absolute(text).parent_path());
  }
  Paths paths(inputs.texts.begin(), inputs.texts.end());
  std::ranges::copy_if(inputs.binaries, std::inserter(paths, paths.end()),
                       [](const std::string& path) { return !fs::is_directory(path); });
  names.insert(probed.begin(), probed.end());
  for (const std::string& folder : folders) add_places(names, folder, paths);
  add_places(probed, "/usr/include", paths);
  return paths;
}

}  // namespace

std::string identity_of(const std::string& file) { return stamp_of(file).line; }

void write_manifest(const fs::path& manifest, const BuildInputs& inputs, Time started) {
  const std::optional<Paths> paths = watched_paths(inputs);
  if (!paths) return;
  std::string lines;
  for (const std::string& path : *paths) {
    const Stamp stamp = stamp_of(path);
    if (stamp.changed > started && stamp.changed <= Time::clock::now()) return;
    lines += stamp.line + "\n";
  }
  const fs::path draft = manifest.string() + ".new";
  write_file(draft, lines);
  fs::rename(draft, manifest);
}

bool is_current(const fs::path& manifest) {
  if (!fs::exists(manifest)) return false;
  std::istringstream lines(read_file(manifest));
  for (std::string line; std::getline(lines, line);) {
    if (line != stamp_of(line.substr(line.find(' ') + 1)).line) return false;
  }
  return true;
}

}  // namespace tilepod::toolchain
