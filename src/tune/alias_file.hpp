// The type aliases and named constants of a C++ file, and the branches that they stand in.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "toolchain/tokenizer.hpp"

namespace tilepod::tune {

/// A name with its template arguments, or a literal. Anything else is not plain, and is kept only as text.
struct Term {
  std::string_view text{};  // in the file
  std::string_view name{};  // without its namespaces
  bool is_qualified = false;
  bool is_plain = true;
  std::vector<Term> arguments{};
  std::size_t first_token = 0;
  std::size_t end_token = 0;
};

struct Alias {
  std::string_view name;
  Term term;
  std::size_t scope;
};

/// Gives the value of a variable by the last word of its name, if that is known.
using Variables = std::function<std::optional<std::int64_t>(std::string_view word)>;

class AliasFile {
 public:
  static constexpr std::size_t kMostBytes = 1 << 20;

  AliasFile(std::string path, std::string text);
  AliasFile(const AliasFile&) = delete;
  AliasFile& operator=(const AliasFile&) = delete;

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  const std::vector<Alias>& aliases() const { return aliases_; }
  const std::vector<std::string_view>& directives() const { return tokens_.directives; }
  int line_of(std::string_view part) const;

  /// One token, as a term that may name an alias.
  Term word_at(std::size_t at) const {
    return {.text = token(at), .name = token(at), .first_token = at, .end_token = at + 1};
  }
  /// The nearest earlier alias that the term names, or null.
  const Alias* alias_named_by(const Term& term) const;
  /// The type that a std::conditional_t gives. Null for another term, or if its condition is not understood.
  const Term* chosen_by(const Term& term) const;
  /// Follows aliases and conditions as far as they go.
  const Term& follow(const Term& term) const;
  /// The same. Throws std::invalid_argument if the end is not plain.
  const Term& resolve(const Term& term) const;
  /// Of arithmetic on literals, constants and `sizeof`, or of logic on those and `is_same_v`.
  std::optional<std::int64_t> value_of(const Term& term) const;
  bool is_in_branch(const Alias& alias) const { return scopes_[alias.scope].branch != kNoBranch; }
  /// False if an `if` around the alias is sure to go the other way.
  bool may_be_reached(const Alias& alias, const Variables& variables) const;
  /// All aliases that the term depends on.
  std::set<const Alias*> reach(const Term& term) const;

  [[noreturn]] void refuse(std::string_view part, std::string_view cause) const;

 private:
  class Evaluator;

  static constexpr std::size_t kNoBranch = SIZE_MAX;

  struct Branch {
    std::size_t first_token;  // of its condition
    std::size_t end_token;
    bool holds;
    std::size_t outer;
  };
  struct Scope {
    std::size_t end_token;
    std::size_t branch;
    bool is_namespace = false;  // what it holds stays in sight after it
  };

  /// Gives the scope of each token.
  std::vector<std::size_t> find_scopes();
  std::string_view token(std::size_t at) const { return at < tokens_.tokens.size() ? tokens_.tokens[at].text : ""; }
  Term parse(std::size_t& at, int depth) const;
  void skip_rest(std::size_t& at) const;

  std::string path_;
  std::string text_;
  toolchain::TokenizedText tokens_;
  std::vector<Alias> aliases_;
  std::vector<Branch> branches_;
  std::vector<Scope> scopes_;
  mutable int steps_ = 0;  // of the evaluation that is under way
  mutable int depth_ = 0;
};

}  // namespace tilepod::tune
