// A copy of the user's sources, in which insertions are tried.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "mend/source_file.hpp"
#include "report/finding.hpp"
#include "toolchain/process.hpp"

namespace tilepod::mend {

struct Edit {
  SourceFile* file;
  Addition addition;

  /// Names the edit, in a way that other edits do not change.
  std::string key() const;
};

class Project {
 public:
  using Files = std::map<std::filesystem::path, std::shared_ptr<SourceFile>>;

  /// These throw UsageError if the copy cannot be made.
  void copy_files(const toolchain::Arguments& paths);
  void copy_working_folder();

  const std::filesystem::path& scratch() const { return folder_.path(); }
  std::filesystem::path in_copy(const std::filesystem::path& original) const;
  /// For a path in the copy or the original. Null for a file that has no copy.
  SourceFile* open(const std::filesystem::path& path);
  /// Turns a line of the edited copy into that of the user's own file.
  report::SourceLine in_original(const report::SourceLine& line);

  /// Returns what `restore` takes to undo it.
  Files apply(std::span<const Edit> edits);
  void restore(const Files& earlier);
  /// For `patch -p0` in the working folder.
  std::string diff() const;

 private:
  std::filesystem::path original_of(const std::filesystem::path& path) const;

  toolchain::ScratchFolder folder_;
  std::filesystem::path root_ = std::filesystem::canonical(folder_.path()) / "copy";
  Files files_;
};

}  // namespace tilepod::mend
