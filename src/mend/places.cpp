#include "mend/places.hpp"

#include <algorithm>

namespace tilepod::mend {

Places::Places(const ordering::Traces& traces, Project& project, const ordering::Locate& locate) {
  for (const ordering::Stack& stack : traces.stacks) add_stack(stack, project, locate);
  for (const ordering::Trace& trace : traces.cores) find_runs(trace);
}

void Places::add_stack(const ordering::Stack& stack, Project& project, const ordering::Locate& locate) {
  std::vector<report::SourceLine> lines;
  for (const std::uint64_t site : stack.sites) std::ranges::move(locate(site), std::back_inserter(lines));
  lines_.push_back(lines.empty() ? report::SourceLine() : lines.front());
  std::vector<int>& around = around_.emplace_back();
  for (const report::SourceLine& line : lines) {
    SourceFile* file = project.open(line.file);
    const std::optional<int> statement =
        file != nullptr ? file->statements().on_line(line.line, stack.name) : std::nullopt;
    for (int index = statement.value_or(-1); index >= 0; index = file->statements()[index].parent) {
      const int place = numbers_.try_emplace({file, index}, count()).first->second;
      if (place == count()) places_.push_back({file, index});
      const bool is_block = places_[place].statement().form == Statement::Form::Block;
      if (!is_block && std::ranges::count(around, place) == 0) around.push_back(place);
    }
  }
}

void Places::find_runs(const ordering::Trace& trace) {
  std::vector<std::vector<Run>>& runs = runs_.emplace_back(places_.size());
  std::span<const int> before;
  for (ordering::Index index = 1; index <= trace.items.size(); ++index) {
    const ordering::Item& item = trace.at(index);
    const std::vector<int>& now = around_[item.stack];
    if (now.empty()) continue;
    std::size_t shared = std::mismatch(now.rbegin(), now.rend(), before.rbegin(), before.rend()).first - now.rbegin();
    // A statement has come round again if its first call has.
    if (shared == now.size()) {
      const ordering::Item& first = trace.at(runs[now.front()].back().first);
      shared -= first.stack == item.stack && first.call != item.call ? 1 : 0;
    }
    for (std::size_t depth = 0; depth < now.size(); ++depth) {
      std::vector<Run>& own = runs[now[now.size() - 1 - depth]];
      depth < shared ? void(own.back().last = index) : own.push_back({index, index});
    }
    before = now;
  }
}

}  // namespace tilepod::mend
