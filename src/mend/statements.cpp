#include "mend/statements.hpp"

#include <algorithm>

#include "toolchain/arguments.hpp"

namespace tilepod::mend {

using toolchain::is_one_of;
using Form = Statement::Form;

Statements::Statements(std::string_view text)
    : text_(text), tokens_(toolchain::tokenize(text).tokens), closings_(tokens_.size()), owners_(tokens_.size(), -1) {
  line_starts_ = {0};
  for (std::size_t at = 0; (at = text.find('\n', at)) != text.npos;) line_starts_.push_back(++at);
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    closings_[index] = index;
    if (is_one_of(token(index), {"(", "[", "{"})) open.push_back(index), closings_[index] = tokens_.size() - 1;
    if (!is_one_of(token(index), {")", "]", "}"}) || open.empty()) continue;
    closings_[open.back()] = index;
    open.pop_back();
  }
  parse_all(0, tokens_.size(), -1, 0);
}

int Statements::line_of(std::size_t token) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, begin_of(token)) - line_starts_.begin());
}

/// Whether the token opens a block of statements, and not a list of values.
bool Statements::is_block(std::size_t index) const {
  if (!is(index, "{")) return false;
  return (index > 0 && is(index - 1, ")")) || find({Form::Block, index, closing(index), -1, 0}, ";");
}

void Statements::parse_all(std::size_t first, std::size_t end, int parent, int function) {
  while (first < end) first = parse(first, end, parent, function);
}

std::size_t Statements::parse(std::size_t first, std::size_t end, int parent, int function) {
  if (is_one_of(token(first), {"case", "default", "public", "protected", "private"})) {
    while (first < end && !is(first, ":")) ++first;
    return first + 1;
  }
  const int index = static_cast<int>(statements_.size());
  const Form form = is(first, "{")                                                     ? Form::Block
                    : is_one_of(token(first), {"for", "while", "do"})                  ? Form::Loop
                    : is_one_of(token(first), {"if", "switch"})                        ? Form::Branch
                    : is_one_of(token(first), {"return", "break", "continue", "goto"}) ? Form::Jump
                                                                                       : Form::Simple;
  statements_.push_back({form, first, first, parent, function});
  if (form == Form::Block) parse_all(first + 1, closing(first), index, function);
  const std::size_t behind = std::min(end, form == Form::Block                          ? closing(first) + 1
                                           : form == Form::Loop || form == Form::Branch ? parse_control(index, end)
                                                                                        : parse_simple(index, end));
  statements_[index].last = behind - 1;
  return behind;
}

std::size_t Statements::parse_control(int index, std::size_t end) {
  const auto pass_condition = [&](std::size_t at) {
    const std::size_t first = at++;
    if (is(at, "constexpr")) ++at;
    // A macro may stand for the brackets too, as in `if ASCEND_IS_AIV`.
    const std::size_t behind = at < end ? std::min(closing(at) + 1, end) : end;
    std::fill(owners_.begin() + static_cast<std::ptrdiff_t>(first),
              owners_.begin() + static_cast<std::ptrdiff_t>(behind), index);
    return behind;
  };
  const std::size_t first = statements_[index].first;
  std::size_t next = parse_body(index, is(first, "do") ? first + 1 : pass_condition(first), end);
  if (is(first, "do") && next < end) next = pass_condition(next) + 1;
  return is(first, "if") && next < end && is(next, "else") ? parse_body(index, next + 1, end) : next;
}

std::size_t Statements::parse_body(int control, std::size_t first, std::size_t end) {
  while (first < end && is(first, "[") && is(first + 1, "[")) first = closing(first) + 1;
  if (first >= end) return end;
  const std::size_t body = statements_.size();
  const std::size_t behind = parse(first, end, control, statements_[control].function);
  if (body == statements_.size()) return behind;
  statements_[body].is_bare = !is(first, "{");
  statements_[control].body = static_cast<int>(body);
  return behind;
}

std::size_t Statements::parse_simple(int index, std::size_t end) {
  int depth = 0;
  for (std::size_t at = statements_[index].first; at < end; ++at) {
    if (is_block(at)) {
      parse_all(at + 1, closing(at), -1, ++functions_);
      at = closing(at);
      const bool goes_on = depth > 0 || (at + 1 < end && is_one_of(token(at + 1), {";", ",", "(", "."}));
      if (!goes_on) return at + 1;
      continue;
    }
    // The head of a function, a class or a namespace is none of their statements.
    owners_[at] = statements_[index].function > 0 ? index : -1;
    depth += is_one_of(token(at), {"(", "[", "{"}) ? 1 : is_one_of(token(at), {")", "]", "}"}) ? -1 : 0;
    if (depth <= 0 && is(at, ";")) return at + 1;
  }
  return end;
}

std::pair<std::size_t, std::size_t> Statements::tokens_on(int line) const {
  const auto first_from = [&](int wanted) {
    const auto is_above = [&](const toolchain::Token& one) { return line_of(&one - tokens_.data()) < wanted; };
    return std::ranges::partition_point(tokens_, is_above) - tokens_.begin();
  };
  return {first_from(line), first_from(line + 1)};
}

std::optional<int> Statements::on_line(int line, std::string_view word) {
  const auto [first, end] = tokens_on(line);
  std::vector<int> all;
  std::vector<int> naming;
  for (std::size_t at = first; at < end; ++at) {
    const bool is_definition =
        owners_[at] >= 0 && statements_[owners_[at]].form == Form::Simple && !is(statements_[owners_[at]].last, ";");
    if (owners_[at] < 0 || is_definition) continue;
    all.push_back(owners_[at]);
    if (is(at, word)) naming.push_back(owners_[at]);
  }
  std::vector<int>& found = naming.empty() ? all : naming;
  const auto is_control = [this](int index) { return statements_[index].form > Form::Jump; };
  if (!std::ranges::all_of(found, is_control)) std::erase_if(found, is_control);
  if (found.empty()) return std::nullopt;
  Statement joined = statements_[found.back()];
  const auto sibling = std::ranges::find_if(found, [&](int index) {
    return statements_[index].parent == joined.parent && statements_[index].function == joined.function;
  });
  if (*sibling == found.back() || joined.is_bare) return found.back();
  joined.first = statements_[*sibling].first;
  const auto known = std::ranges::find_if(statements_, [&joined](const Statement& other) {
    return other.first == joined.first && other.last == joined.last;
  });
  const auto index = static_cast<int>(known - statements_.begin());
  if (known == statements_.end()) statements_.push_back(joined);
  return index;
}

std::optional<int> Statements::loop_on_line(int line) const {
  const auto [first, end] = tokens_on(line);
  for (std::size_t at = first; at < end; ++at) {
    if (is(at, "while") && owners_[at] >= 0 && statements_[owners_[at]].body >= 0) return owners_[at];
  }
  return std::nullopt;
}

std::optional<std::size_t> Statements::find(const Statement& statement, std::string_view word) const {
  for (std::size_t at = statement.first; at <= statement.last; ++at) {
    if (is(at, word)) return at;
  }
  return std::nullopt;
}

bool Statements::has_words(std::initializer_list<std::string_view> words) const {
  return std::search(tokens_.begin(), tokens_.end(), words.begin(), words.end(),
                     [](const toolchain::Token& one, std::string_view word) { return one.text == word; }) !=
         tokens_.end();
}

}  // namespace tilepod::mend
