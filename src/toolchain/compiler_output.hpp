// Reads what g++ and clang print.
#pragma once

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

/// A line of the compiler's, with the includes before it and the quoted source after it.
struct Entry {
  std::string file;
  int line = 0;
  std::string place;  // "file:line:column"
  std::string words;  // "error: ...", "In function ...", "required from ..."
  std::string text;   // all of it, perhaps in colour

  bool is_error() const { return starts_with_one_of(words, {"error: ", "fatal error: "}); }
  bool is_note() const { return words.starts_with("note: "); }
  bool is_context() const { return !is_error() && !is_note() && !words.starts_with("warning: "); }
};

/// g++ gives the calls that led to it before, and clang in notes.
struct Diagnostic {
  std::vector<Entry> context;
  bool has_own_context;  // or else that of the one before
  Entry head;
  std::vector<Entry> notes = {};
};

/// `rest` gets the lines that belong to none.
std::vector<Diagnostic> diagnostics_in(const std::string& output, std::string& rest);

/// The message of a static_assert that has failed, or else nothing.
std::string rule_in(const std::string& words);

}  // namespace tilepod::toolchain
