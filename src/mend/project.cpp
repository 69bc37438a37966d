#include "mend/project.hpp"

#include <fmt/core.h>

#include "toolchain/files.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::mend {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

fs::path as_shown(const fs::path& path) {
  return lies_in(path, fs::current_path()) ? path.lexically_relative(fs::current_path()) : path;
}

}  // namespace

std::string Edit::key() const {
  const Statements& statements = file->statements();
  const Statement& statement = statements[addition.statement];
  return fmt::format("{}:{}:{}:{}:{}", file->path().string(), file->original_line(statements.line_of(statement.first)),
                     statements.token(statement.first), static_cast<int>(addition.side), addition.code);
}

fs::path Project::in_copy(const fs::path& original) const { return root_ / fs::absolute(original).relative_path(); }

fs::path Project::original_of(const fs::path& path) const {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return lies_in(whole, root_) ? "/" / whole.lexically_relative(root_) : whole;
}

void Project::copy_files(const toolchain::Arguments& paths) {
  for (const std::string& path : paths) {
    fs::create_directories(in_copy(path).parent_path());
    toolchain::write_file(in_copy(path), toolchain::read_file(path));
  }
}

void Project::copy_working_folder() {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{2} << 30;
  const fs::path here = fs::current_path();
  fs::create_directories(in_copy(here));
  std::uintmax_t bytes = 0;
  std::vector<fs::path> paths;
  for (auto entry = fs::recursive_directory_iterator(here); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename() == ".git" || entry->path() == root_.parent_path()) {
      entry.disable_recursion_pending();
      continue;
    }
    if (entry->is_regular_file() && (bytes += entry->file_size()) > kMostBytes) {
      throw toolchain::UsageError(
          fmt::format("--build works on a copy of {}, which holds over {} GiB", here.string(), kMostBytes >> 30));
    }
    paths.push_back(entry->path());
  }
  // A link to a file becomes a file, so that nothing is written through it.
  for (const fs::path& path : paths) {
    if (fs::is_regular_file(path)) {
      fs::copy_file(path, in_copy(path));
      fs::permissions(in_copy(path), fs::perms::owner_write, fs::perm_options::add);
      fs::last_write_time(in_copy(path), fs::last_write_time(path));
    } else if (fs::is_symlink(path)) {
      const fs::path target = fs::weakly_canonical(path);
      fs::create_symlink(lies_in(target, here) ? in_copy(target) : target, in_copy(path));
    } else if (fs::is_directory(path)) {
      fs::create_directory(in_copy(path));
    }
  }
}

SourceFile* Project::open(const fs::path& path) {
  const fs::path original = original_of(path);
  if (const auto found = files_.find(original); found != files_.end()) return found->second.get();
  std::error_code error;
  if (!fs::is_regular_file(in_copy(original), error) || !lies_in(fs::canonical(in_copy(original)), root_))
    return nullptr;
  return (files_[original] = std::make_shared<SourceFile>(original, toolchain::read_file(in_copy(original)))).get();
}

report::SourceLine Project::in_original(const report::SourceLine& line) {
  report::SourceLine shown = line;
  if (const SourceFile* file = line.line > 0 ? open(line.file) : nullptr) {
    shown.file = as_shown(file->path());
    shown.line = file->original_line(line.line);
  }
  for (report::SourceLine& caller : shown.callers) caller = in_original(caller);
  return shown;
}

Project::Files Project::apply(std::span<const Edit> edits) {
  std::map<SourceFile*, std::vector<Addition>> by_file;
  for (const Edit& edit : edits) by_file[edit.file].push_back(edit.addition);
  Files earlier = files_;
  Files edited = files_;
  for (const auto& [file, additions] : by_file) edited[file->path()] = file->with(additions);
  restore(edited);
  return earlier;
}

void Project::restore(const Files& earlier) {
  for (const auto& [path, file] : earlier) {
    if (std::exchange(files_[path], file) != file) toolchain::write_file(in_copy(path), file->text());
  }
}

std::string Project::diff() const {
  const fs::path output = folder_.path() / "diff";
  std::string all;
  for (const auto& [path, file] : files_) {
    // Without the tab, patch would cut a name at a space.
    const std::string label = fs::weakly_canonical(path).lexically_relative(fs::current_path()).string() + "\t";
    if (toolchain::run({"diff", "-au", "--label", label, "--label", label, "--", path, in_copy(path)}, {output}) > 1)
      throw toolchain::UsageError(fmt::format("diff has failed on {}", path.string()));
    all += toolchain::read_file(output);
  }
  return all;
}

}  // namespace tilepod::mend
