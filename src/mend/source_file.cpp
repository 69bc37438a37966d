#include "mend/source_file.hpp"

#include <algorithm>
#include <map>

namespace tilepod::mend {

SourceFile::SourceFile(std::filesystem::path path, std::string text, std::vector<int> original_lines)
    : path_(std::move(path)),
      text_(std::move(text)),
      line_end_(text_.find("\r\n") != std::string::npos ? "\r\n" : "\n"),
      original_lines_(std::move(original_lines)),
      statements_(text_) {}

int SourceFile::original_line(int line) const {
  return line > 0 && line <= std::ssize(original_lines_) ? original_lines_[line - 1] : line;
}

std::size_t SourceFile::start_of_line(std::size_t at) const { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; }

std::string SourceFile::indentation_at(std::size_t at) const {
  const std::size_t start = start_of_line(at);
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

bool SourceFile::starts_line(std::size_t at) const { return start_of_line(at) + indentation_at(at).size() == at; }

std::optional<std::size_t> SourceFile::end_of_line_behind(std::size_t at) const {
  const std::size_t end = std::min(text_.find_first_of("\r\n", at), text_.size());
  const std::size_t next = std::min(text_.find_first_not_of(" \t", at), end);
  return next == end || text_.compare(next, 2, "//") == 0 ? std::optional(end) : std::nullopt;
}

void SourceFile::splice(const Statement& statement, std::span<const Addition> additions,
                        std::vector<Splice>& splices) const {
  const std::size_t begin = statements_.begin_of(statement.first);
  const std::size_t end = statements_.end_of(statement.last);
  const std::string indentation = indentation_at(begin);
  const bool has_own_lines = starts_line(begin) && end_of_line_behind(end);
  const auto joined = [&](Side side, const std::string& before_each, const std::string& after_each) {
    std::string text;
    for (const Addition& addition : additions) {
      if (addition.side == side) text.append(before_each).append(addition.code).append(after_each);
    }
    return text;
  };
  if (statement.is_bare && statement.first == statement.last) {
    return splices.push_back(
        {begin, std::string(text_[begin - 1] == ')' ? " " : "") + "{ " + joined(Side::Before, "", " ") + "}", 1});
  }
  if (statement.is_bare)
    splices.push_back(has_own_lines ? Splice{statements_.end_of(statement.first - 1), " {"} : Splice{begin, "{ "});
  if (!has_own_lines) {
    splices.push_back({begin, joined(Side::Before, "", " ")});
  } else {
    // A pragma belongs to the loop behind it.
    std::size_t line = start_of_line(begin);
    while (line > 0 && text_.compare(text_.find_first_not_of(" \t", start_of_line(line - 1)), 7, "#pragma") == 0)
      line = start_of_line(line - 1);
    splices.push_back({line, joined(Side::Before, indentation, line_end_)});
  }
  if (const auto brace_line_end =
          statement.form == Statement::Form::Block ? end_of_line_behind(begin + 1) : std::nullopt) {
    const bool is_empty = statement.last == statement.first + 1;
    const std::string deeper = indentation + (indentation.starts_with('\t') ? "\t" : "  ");
    splices.push_back(
        {*brace_line_end,
         joined(Side::Inside,
                line_end_ + (is_empty ? deeper : indentation_at(statements_.begin_of(statement.first + 1))), "")});
  } else if (const std::string inside = joined(Side::Inside, " ", ""); !inside.empty()) {
    splices.push_back({begin + 1, inside + (text_[begin + 1] == ' ' ? "" : " ")});
  }
  if (!has_own_lines) return splices.push_back({end, joined(Side::After, " ", "") + (statement.is_bare ? " }" : "")});
  const std::string closing =
      statement.is_bare ? line_end_ + indentation_at(statements_.begin_of(statements_[statement.parent].first)) + "}"
                        : "";
  splices.push_back({*end_of_line_behind(end), joined(Side::After, line_end_ + indentation, "") + closing});
}

std::shared_ptr<SourceFile> SourceFile::with(std::span<const Addition> additions) const {
  std::map<int, std::vector<Addition>> by_statement;
  for (const Addition& addition : additions) by_statement[addition.statement].push_back(addition);
  // Where two end together, the inner one's additions come first.
  std::vector<Splice> splices;
  for (auto entry = by_statement.rbegin(); entry != by_statement.rend(); ++entry)
    splice(statements_[entry->first], entry->second, splices);
  std::ranges::stable_sort(splices, {}, &Splice::at);

  std::string text;
  std::vector<int> lines{original_line(1)};
  int line = 1;
  std::size_t done = 0;
  splices.push_back({text_.size(), ""});
  for (const Splice& next : splices) {
    for (; done < next.at; ++done) {
      text += text_[done];
      if (text_[done] == '\n') lines.push_back(original_line(++line));
    }
    text += next.text;
    lines.insert(lines.end(), std::ranges::count(next.text, '\n'), original_line(line));
    done += next.removed;
  }
  return std::make_shared<SourceFile>(path_, std::move(text), std::move(lines));
}

}  // namespace tilepod::mend
