#include "toolchain/source_editor.hpp"

#include <fmt/core.h>

#include <tuple>

#include "toolchain/arguments.hpp"
#include "toolchain/line_marker.hpp"

namespace tilepod::toolchain {

SourceEditor::SourceEditor(std::string_view text) : text_(text), tokenized_(tokenize(text)) {}

std::string SourceEditor::spelling(TokenRange range) const {
  std::string text;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    const bool touches_previous = at == range.begin || (*this)[at - 1].end() == (*this)[at].begin();
    if (!touches_previous) text += ' ';
    if (!is_one_of((*this)[at], {"__gm__", "__ubuf__"})) text += (*this)[at];
  }
  return text;
}

bool SourceEditor::opens_bracket(std::size_t at) const { return is_one_of((*this)[at], {"(", "[", "{"}); }

bool SourceEditor::closes_bracket(std::size_t at) const { return is_one_of((*this)[at], {")", "]", "}"}); }

std::size_t SourceEditor::partner(std::size_t bracket) const {
  const bool forward = opens_bracket(bracket);
  int depth = 0;
  for (std::size_t at = bracket; at < size(); forward ? ++at : --at) {
    if (opens_bracket(at)) ++depth;
    if (closes_bracket(at)) --depth;
    if (depth == 0) return at;
  }
  fail(bracket, fmt::format("this '{}' has no partner", (*this)[bracket]));
}

std::optional<std::size_t> SourceEditor::closing_angle(std::size_t open, std::size_t limit) const {
  int depth = 0;
  for (std::size_t at = open; at < limit; ++at) {
    const std::string_view token = (*this)[at];
    if (token == ";" || closes_bracket(at)) break;
    if (opens_bracket(at)) at = partner(at);
    if (token == "<" && is_word(at - 1)) ++depth;
    if (token == ">" && --depth == 0) return at;
  }
  return std::nullopt;
}

std::vector<TokenRange> SourceEditor::split_at_commas(TokenRange range) const {
  std::vector<TokenRange> parts;
  std::size_t begin = range.begin;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (opens_bracket(at)) {
      at = partner(at);
    } else if ((*this)[at] == "<" && is_word(at - 1)) {
      at = closing_angle(at, range.end).value_or(at);
    } else if ((*this)[at] == ",") {
      parts.push_back({begin, at});
      begin = at + 1;
    }
  }
  if (begin < range.end) parts.push_back({begin, range.end});
  return parts;
}

std::vector<TokenRange> SourceEditor::tokens_below(const std::vector<std::string>& folders) const {
  std::vector<TokenRange> runs;
  bool was_below = false;
  for (const std::string_view directive : tokenized_.directives) {
    const auto marker = as_line_marker(directive);
    const auto holds_file = [&](const std::string& folder) { return marker->is_below(folder); };
    if (!marker || std::any_of(folders.begin(), folders.end(), holds_file) == was_below) continue;
    const auto& tokens = tokenized_.tokens;
    const auto is_before = [&](const Token& token) { return token.text.data() < directive.data(); };
    const std::size_t next = std::partition_point(tokens.begin(), tokens.end(), is_before) - tokens.begin();
    if (was_below) {
      runs.back().end = next;
    } else {
      runs.push_back({next, size()});
    }
    was_below = !was_below;
  }
  return runs;
}

void SourceEditor::insert_before(std::size_t at, std::string text) {
  edits_.push_back({offset_of((*this)[at]), 0, std::move(text)});
}

void SourceEditor::insert_after(std::size_t at, std::string text) {
  edits_.push_back({offset_of((*this)[at]) + (*this)[at].size(), 0, std::move(text)});
}

void SourceEditor::replace(std::size_t at, std::string text) {
  edits_.push_back({offset_of((*this)[at]), (*this)[at].size(), std::move(text)});
}

void SourceEditor::erase(TokenRange range) {
  for (std::size_t at = range.begin; at < range.end; ++at) replace(at, std::string((*this)[at].size(), ' '));
}

void SourceEditor::remove(TokenRange range) {
  // Line by line, since line markers may stand between them.
  for (std::size_t at = range.begin; at < range.end;) {
    const std::size_t begin = offset_of((*this)[at]);
    const std::size_t line_end = text_.find('\n', begin);
    while (at < range.end && offset_of((*this)[at]) < line_end) ++at;
    edits_.push_back({begin, offset_of((*this)[at - 1]) + (*this)[at - 1].size() - begin, ""});
  }
}

void SourceEditor::insert_generated_before(std::size_t at, std::string_view text) {
  insert_generated(offset_of((*this)[at]), locate(at), text);
}

void SourceEditor::insert_generated_after(std::size_t at, std::string_view text) {
  insert_generated(offset_of((*this)[at]) + (*this)[at].size(), locate(at), text);
}

std::string SourceEditor::marker_for_generated(std::size_t at) const {
  const Location location = locate(at);
  return fmt::format("\n# {} {} 3\n", location.line, location.quoted_file);
}

void SourceEditor::insert_generated(std::size_t offset, const Location& location, std::string_view text) {
  const std::string indent(offset - (text_.substr(0, offset).rfind('\n') + 1), ' ');
  const std::string marker = fmt::format("\n# {} {}", location.line, location.quoted_file);
  edits_.push_back(
      {offset, 0,
       fmt::format("{0} 3\n{1}{2}{0}{3}\n{1}", marker, indent, text, location.is_system_header ? " 3" : "")});
}

void SourceEditor::mark_as_system_headers(std::string_view folder) {
  for (const std::string_view directive : tokenized_.directives) {
    const auto marker = as_line_marker(directive);
    if (marker && !marker->is_system_header() && marker->is_below(folder)) {
      edits_.push_back({offset_of(directive) + directive.size(), 0, " 3"});
    }
  }
}

std::string SourceEditor::edited_text() {
  std::stable_sort(edits_.begin(), edits_.end(), [](const Edit& a, const Edit& b) {
    return std::tie(a.offset, a.erased) < std::tie(b.offset, b.erased);
  });
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits_) {
    if (edit.offset < copied) continue;  // its token is gone already
    result.append(text_.substr(copied, edit.offset - copied)).append(edit.text);
    copied = edit.offset + edit.erased;
  }
  return result.append(text_.substr(copied));
}

SourceEditor::Location SourceEditor::locate(std::size_t at) const {
  const char* token = (*this)[std::min(at, size() - 1)].data();
  const auto& directives = tokenized_.directives;
  auto directive =
      std::partition_point(directives.begin(), directives.end(), [&](std::string_view d) { return d.data() < token; });
  while (directive != directives.begin()) {
    if (const auto marker = as_line_marker(*--directive)) {
      return {marker->quoted_file, marker->line + std::count(directive->data(), token, '\n') - 1,
              marker->is_system_header()};
    }
  }
  return {"\"<input>\"", static_cast<std::size_t>(std::count(text_.data(), token, '\n')) + 1, false};
}

std::string_view SourceEditor::file_of(std::size_t at) const {
  const std::string_view quoted = locate(at).quoted_file;
  return quoted.substr(1, quoted.size() - 2);
}

std::string SourceEditor::place_of(std::size_t at) const { return fmt::format("{}:{}", file_of(at), locate(at).line); }

void SourceEditor::fail(std::size_t at, std::string_view message) const {
  throw SourceError(fmt::format("{}: error: {}", place_of(at), message));
}

}  // namespace tilepod::toolchain
