#include "tune/alias_file.hpp"

#include <fmt/core.h>

#include "toolchain/arguments.hpp"

namespace tilepod::tune {

using toolchain::is_one_of;

AliasFile::AliasFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  if (text_.size() > kMostBytes) {
    throw std::invalid_argument(
        fmt::format("{} has {} bytes, but at most {} are read", path_, text_.size(), kMostBytes));
  }
  tokens_ = toolchain::tokenize(std::string_view(text_).substr(text_.starts_with("\xef\xbb\xbf") ? 3 : 0));
  const std::vector<std::size_t> scopes = find_scopes();
  bool is_defining = false;
  for (std::size_t at = 0; at < tokens_.tokens.size(); ++at) {
    if (is_one_of(token(at), {"using", "constexpr", "const"})) is_defining = true;
    if (is_one_of(token(at), {";", "(", "{", "}"})) is_defining = false;
    if (!is_defining || token(at + 1) != "=" || token(at + 2).empty()) continue;
    const std::string_view name = token(at);
    const std::size_t scope = scopes[at];
    aliases_.push_back({name, parse(at += 2, 0), scope});
    is_defining = false;
  }
}

std::vector<std::size_t> AliasFile::find_scopes() {
  const std::size_t size = tokens_.tokens.size();
  scopes_ = {{size, kNoBranch}};
  std::vector<std::size_t> of_tokens(size);
  std::vector<std::size_t> open{0};
  std::size_t next_branch = kNoBranch;  // for the next brace
  bool is_namespace = false;
  for (std::size_t at = 0; at < size; ++at) {
    of_tokens[at] = open.back();
    if (token(at) == "if") {
      const std::size_t first = at += token(at + 1) == "constexpr" ? 3 : 2;
      for (int depth = 1; at < size && (depth += token(at) == "(" ? 1 : token(at) == ")" ? -1 : 0) > 0;) ++at;
      branches_.push_back({first, at, true, next_branch});
      next_branch = branches_.size() - 1;
    } else if (token(at) == "{") {
      scopes_.push_back({size, next_branch, is_namespace});
      open.push_back(scopes_.size() - 1);
    } else if (token(at) == "}" && open.size() > 1) {
      const std::size_t closed = open.back();
      open.pop_back();
      if (!scopes_[closed].is_namespace) scopes_[closed].end_token = at;
      next_branch = scopes_[open.back()].branch;
      if (token(at + 1) != "else" || scopes_[closed].branch == next_branch) continue;
      branches_.push_back(branches_[scopes_[closed].branch]);
      branches_.back().holds = false;
      next_branch = branches_.size() - 1;
    } else if (token(at) == ";") {
      next_branch = scopes_[open.back()].branch;
    }
    is_namespace = token(at) == "namespace" || (is_namespace && !is_one_of(token(at), {";", "{"}));
  }
  return of_tokens;
}

/// To the comma, bracket or semicolon that ends the present term.
void AliasFile::skip_rest(std::size_t& at) const {
  for (int depth = 0; !token(at).empty() && token(at) != ";"; ++at) {
    if (depth == 0 && is_one_of(token(at), {",", ">"})) return;
    depth += is_one_of(token(at), {"<", "("}) ? 1 : is_one_of(token(at), {">", ")"}) && depth > 0 ? -1 : 0;
  }
}

Term AliasFile::parse(std::size_t& at, int depth) const {
  constexpr int kMostDepth = 32;
  const std::size_t first = at;
  if (token(at) == "typename") ++at;
  if (token(at) == "::") ++at;
  Term term;
  for (; token(at + 1) == "::"; at += 2) term.is_qualified = true;
  const bool is_named = !token(at).empty() && tokens_.tokens[at].kind != toolchain::TokenKind::Punctuation;
  if (is_named) term.name = token(at++);
  if (is_named && token(at) == "<" && depth < kMostDepth) {
    for (++at; !is_one_of(token(at), {">", ";", ""}); at += token(at) == "," ? 1 : 0)
      term.arguments.push_back(parse(at, depth + 1));
    at += token(at) == ">" ? 1 : 0;
  }
  term.is_plain = is_named && is_one_of(token(at), {",", ">", ";"});
  skip_rest(at);
  term.first_token = first;
  term.end_token = at;
  const std::string_view start = token(std::min(first, tokens_.tokens.size() - 1));
  term.text = at > first ? std::string_view(start.begin(), token(std::min(at, tokens_.tokens.size()) - 1).end())
                         : start.substr(0, 0);
  return term;
}

int AliasFile::line_of(std::string_view part) const {
  return 1 + static_cast<int>(std::count(text_.data(), part.data(), '\n'));
}

void AliasFile::refuse(std::string_view part, std::string_view cause) const {
  throw std::invalid_argument(fmt::format("{}:{}: {}", path_, line_of(part), cause));
}

const Alias* AliasFile::alias_named_by(const Term& term) const {
  if (!term.arguments.empty()) return nullptr;
  for (auto alias = aliases_.rbegin(); alias != aliases_.rend(); ++alias) {
    const bool is_in_sight =
        alias->term.end_token < term.first_token && term.first_token < scopes_[alias->scope].end_token;
    if (alias->name == term.name && !term.is_qualified && is_in_sight) return &*alias;
  }
  return nullptr;
}

const Term* AliasFile::chosen_by(const Term& term) const {
  if (term.name != "conditional_t" || term.arguments.size() != 3) return nullptr;
  const std::optional<std::int64_t> condition = value_of(term.arguments[0]);
  return condition ? &term.arguments[*condition != 0 ? 1 : 2] : nullptr;
}

const Term& AliasFile::follow(const Term& term) const {
  const Term* found = &term;
  while (found->is_plain) {
    const Alias* alias = alias_named_by(*found);
    const Term* next = alias != nullptr ? &alias->term : chosen_by(*found);
    if (next == nullptr) break;
    found = next;
  }
  return *found;
}

const Term& AliasFile::resolve(const Term& term) const {
  const Term& found = follow(term);
  if (!found.is_plain || found.name.starts_with("conditional")) {
    refuse(
        found.text,
        fmt::format(
            "tilepod does not understand '{}'; it follows only aliases, constants and std::conditional_t of this file",
            found.text.substr(0, 120)));
  }
  return found;
}

std::set<const Alias*> AliasFile::reach(const Term& term) const {
  std::set<const Alias*> reached;
  for (std::vector<const Term*> pending{&term}; !pending.empty();) {
    const Term& next = *pending.back();
    pending.pop_back();
    for (const Term& argument : next.arguments) pending.push_back(&argument);
    if (const Alias* alias = alias_named_by(next); alias != nullptr && reached.insert(alias).second)
      pending.push_back(&alias->term);
  }
  return reached;
}

}  // namespace tilepod::tune
