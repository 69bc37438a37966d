#include "toolchain/compiler_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <map>

#include "toolchain/files.hpp"
#include "toolchain/line_marker.hpp"
#include "toolchain/manifest.hpp"
#include "toolchain/unused_functions.hpp"

namespace tilepod::toolchain {
namespace {

using std::filesystem::path;

/// Each takes up to 50 MiB, and one program needs two or three.
constexpr std::size_t kMostPrecompiledFiles = 12;

std::string_view line_at(std::string_view text, std::size_t start) {
  return text.substr(start, std::min(text.find('\n', start), text.size() - 1) + 1 - start);
}

/// The start of the marker that returns from the file which is entered at `start`.
std::size_t end_of_include(std::string_view text, std::size_t start) {
  for (int depth = 1; (start = text.find("\n# ", start)) != std::string_view::npos;) {
    if (const auto marker = as_line_marker(line_at(text, ++start))) depth += marker->enters() - marker->returns();
    if (depth == 0) break;
  }
  return start;
}

/// Also removes the drafts of builds that were killed. What another build may be using stays.
void forget_least_recent(const path& folder) {
  const auto in_use_since = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(10);
  std::error_code ignored;  // another build may do the same
  std::multimap<std::filesystem::file_time_type, path> by_use;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    by_use.emplace(entry.last_write_time(ignored), entry.path());
  for (; by_use.size() > kMostPrecompiledFiles && by_use.begin()->first < in_use_since; by_use.erase(by_use.begin()))
    remove_all(by_use.begin()->second, ignored);
}

/// A file that a power cut has left short would break every later build, so it gets its name once it is on the disk.
void publish(const path& draft, const path& name) {
  const int descriptor = open(draft.c_str(), O_RDONLY | O_CLOEXEC);
  fdatasync(descriptor);
  close(descriptor);
  rename(draft, name);
}

/// A precompiled header fits only the compiler that made it, so none is used behind a wrapper such as ccache.
bool may_precompile(const Build& build) {
  const std::string name = canonical(build.compiler.program).filename();
  // g++ takes the header's path in a string literal, and reads no escapes in it.
  return !build.header_cache.folder.empty() &&
         build.header_cache.folder.string().find_first_of("\"\\\n") == std::string::npos &&
         (name.find("g++") != std::string::npos || name.find("clang") != std::string::npos);
}

}  // namespace

Preprocessed::Preprocessed(const Build& build, std::string text) : whole_(std::move(text)) {
  if (!may_precompile(build)) return;
  // The headers name none of the user's files, so that programs share them.
  constexpr std::string_view kIncluder = "# 1 \"<headers>\"";
  const std::string own_headers = build.installation.include_folder() / "";
  const std::string_view whole = whole_;
  std::size_t at = 0;
  while (at < whole.size()) {
    const std::string_view line = line_at(whole, at);
    const std::optional<LineMarker> marker = as_line_marker(line);
    if (!marker && line.find_first_not_of(" \t\r\n") != std::string_view::npos) break;
    if (!marker || !marker->enters() || marker->is_below("<") ||
        !(marker->is_system_header() || marker->is_below(own_headers))) {
      rest_ += line;
      at += line.size();
      continue;
    }
    const std::size_t end = end_of_include(whole, at);
    const std::string_view included = whole.substr(at, end - at);
    if (end == std::string_view::npos || included.find("__global__") != std::string_view::npos ||
        included.find("__BLOCK_LOCAL__") != std::string_view::npos)
      break;
    // g++ would forget the priority that this header gives, if it were precompiled.
    if (marker->quoted_file.ends_with("/kernel_at_load.hpp\"")) {
      rest_ += included;
      at = end;
      continue;
    }
    headers_ += fmt::format("{0}\n{1}{0} 2\n", kIncluder, included);
    const LineMarker back = *as_line_marker(line_at(whole, end));
    rest_ += fmt::format("# {} {}{}", back.line, back.quoted_file, back.flags.substr(2));
    at = end + line_at(whole, end).size();
  }
  rest_ += whole.substr(at);
}

CompilerInput::CompilerInput(Build& build, Arguments compiler, const Preprocessed& text, RewriteOptions options)
    : build_(build), compiler_(std::move(compiler)), text_(text), options_(std::move(options)) {
  if (text.headers().empty()) return;
  const std::string key =
      fmt::format("{} {} {} {} {}", digest(text.headers()), fmt::join(compiler_, " "), options_.is_ascend_c,
                  identity_of(build.compiler.program), identity_of(build.installation.program()));
  precompiled_ = build.header_cache.folder / (digest(key) + ".pch");
  // Marks the file as used just now, which fails if there is none.
  std::error_code absent;
  last_write_time(precompiled_, std::filesystem::file_time_type::clock::now(), absent);
  if (absent && !build.header_cache.grows) precompiled_.clear();
  if (!absent || precompiled_.empty()) return;
  create_directories(build.header_cache.folder);
  drafts_.emplace(build.header_cache.folder);
  const path headers = drafts_->path() / "headers.ii";
  write_file(headers, rewrite(text.headers(), options_).text);
  precompilation_.emplace(joined(compiler_, build.compiler.precompiling_flags(headers, drafts_->path() / "draft")),
                          Redirection{.errors = "/dev/null"});
}

Arguments CompilerInput::command(std::string_view appendix) {
  if (precompilation_) {
    // If precompiling has failed, the whole text is compiled, which shows the errors.
    precompilation_->wait() == 0 ? publish(drafts_->path() / "draft", precompiled_) : precompiled_.clear();
    precompilation_.reset();
    forget_least_recent(build_.header_cache.folder);
  }
  if (precompiled_.empty())
    return joined(compiler_, {write_rewritten(build_, rewrite(text_.whole(), options_).text.append(appendix))});
  const path file = build_.scratch.new_file("rewritten.ii");
  Arguments command = joined(compiler_, {file});
  std::string text = rewrite(text_.rest(), options_).text.append(appendix);
  build_.compiler.use_precompiled(precompiled_, command, text);
  write_file(file, text);
  return command;
}

path write_rewritten(Build& build, std::string_view text) {
  path file = build.scratch.new_file("rewritten.ii");
  const path headers = build.installation.include_folder();
  write_file(file, without_unused_functions(text, {headers / "pto/", headers / "tilepod/intrinsics/",
                                                   headers / "ascend_c/", headers / "shmem/calls/"}));
  return file;
}

}  // namespace tilepod::toolchain
