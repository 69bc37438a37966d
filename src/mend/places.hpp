// The statements that traces pass through, and when they do.
#pragma once

#include "mend/project.hpp"
#include "ordering/surplus.hpp"

namespace tilepod::mend {

struct Place {
  SourceFile* file;
  int index;

  const Statement& statement() const { return file->statements()[index]; }
};

class Places {
 public:
  /// The items from one start of a statement to its end.
  struct Run {
    ordering::Index first;
    ordering::Index last;
  };

  Places(const ordering::Traces& traces, Project& project, const ordering::Locate& locate);

  int count() const { return static_cast<int>(places_.size()); }
  const Place& operator[](int place) const { return places_[place]; }
  /// The statement of a stack, those around it and those that have called it, the innermost first.
  const std::vector<int>& around(std::uint32_t stack) const { return around_[stack]; }
  /// The stack's line, as a finding names it.
  const report::SourceLine& line_of(std::uint32_t stack) const { return lines_[stack]; }
  const std::vector<Run>& runs(std::size_t trace, int place) const { return runs_[trace][place]; }

 private:
  void add_stack(const ordering::Stack& stack, Project& project, const ordering::Locate& locate);
  void find_runs(const ordering::Trace& trace);

  std::vector<Place> places_;
  std::map<std::pair<SourceFile*, int>, int> numbers_;
  std::vector<std::vector<int>> around_;
  std::vector<report::SourceLine> lines_;
  std::vector<std::vector<std::vector<Run>>> runs_;
};

}  // namespace tilepod::mend
