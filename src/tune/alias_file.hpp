// The type aliases and named constants of a C++ file, as far as they are literal.
#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "toolchain/tokenizer.hpp"

namespace tilepod::tune {

/// A name with its template arguments, or a literal. Anything else is not plain, and is kept only as text.
struct Term {
  std::string_view text;  // in the file
  std::string_view name;  // without its namespaces
  bool is_qualified = false;
  bool is_plain = true;
  std::vector<Term> arguments{};
};

struct Alias {
  std::string_view name;
  Term term;
};

class AliasFile {
 public:
  static constexpr std::size_t kMostBytes = 1 << 20;

  AliasFile(std::string path, std::string text);
  AliasFile(const AliasFile&) = delete;
  AliasFile& operator=(const AliasFile&) = delete;

  const std::string& text() const { return text_; }
  const std::vector<Alias>& aliases() const { return aliases_; }
  const std::vector<std::string_view>& directives() const { return tokens_.directives; }
  int line_of(std::string_view part) const;

  /// The nearest earlier alias that the term names, or null.
  const Alias* alias_named_by(const Term& term) const;
  /// Follows aliases to their end. Throws std::invalid_argument if that is not plain.
  const Term& resolve(const Term& term) const;
  /// All aliases that the term depends on.
  std::set<const Alias*> reach(const Term& term) const;

  [[noreturn]] void refuse(std::string_view part, std::string_view cause) const;

 private:
  std::string_view token(std::size_t at) const { return at < tokens_.tokens.size() ? tokens_.tokens[at].text : ""; }
  Term parse(std::size_t& at, int depth) const;
  void skip_rest(std::size_t& at) const;

  std::string path_;
  std::string text_;
  toolchain::TokenizedText tokens_;
  std::vector<Alias> aliases_;
};

}  // namespace tilepod::tune
