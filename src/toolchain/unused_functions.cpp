#include "toolchain/unused_functions.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {
namespace {

class Pruner {
 public:
  explicit Pruner(std::string_view text) : source_(text) {}

  std::string run(const Arguments& folders) {
    for (const TokenRange headers : source_.tokens_below(folders)) find_functions(headers);
    used_.push_back({end_of_last_function_, source_.size()});
    while (!used_.empty()) {
      const TokenRange range = used_.back();
      used_.pop_back();
      use_names_in(range);
    }
    for (const auto& [name, overloads] : unused_) {
      // The compiler can still suggest the name for a misspelt one.
      source_.insert_before(overloads.front().begin, fmt::format("void {}(...);", name));
      for (const TokenRange overload : overloads) source_.remove(overload);
    }
    return source_.edited_text();
  }

 private:
  void find_functions(TokenRange headers) {
    for (std::size_t at = headers.begin; at < headers.end;) {
      if (source_[at] == "}") {
        ++at;
      } else if (source_[at] == "namespace") {
        while (at < headers.end && !is_one_of(source_[at++], {"{", ";"})) continue;
      } else {
        at = take_declaration(at, headers.end);
      }
    }
  }

  /// Returns its end.
  std::size_t take_declaration(std::size_t begin, std::size_t limit) {
    std::optional<std::size_t> name = function_name(begin, limit);
    std::size_t last = name.value_or(begin);
    while (last < limit && source_[last] != ";") {
      const bool is_body = source_[last] == "{";
      if (source_.opens_bracket(last)) last = source_.partner(last);
      if (is_body) break;
      ++last;
    }
    if (!name && (source_[last] == ";" || source_[last + 1] == ";")) {
      name = class_template_name(begin, last);
      if (name && source_[last] != ";") ++last;
    }
    if (name) {
      used_.push_back({end_of_last_function_, begin});
      end_of_last_function_ = last + 1;
      unused_[source_[*name]].push_back({begin, last + 1});
    }
    return last + 1;
  }

  /// None for anything but a plain free function, or a template of one.
  std::optional<std::size_t> function_name(std::size_t begin, std::size_t limit) const {
    for (std::size_t at = begin; at < limit; ++at) {
      const std::string_view token = source_[at];
      if (is_one_of(token, {";", "{", "=", ",", "struct", "class", "enum", "union", "typedef", "using", "operator"}))
        break;
      if (token == "<") {
        at = source_.closing_angle(at, limit).value_or(limit);
      } else if (token == "[" ||
                 (token == "(" && is_one_of(source_[at - 1], {"__attribute__", "alignas", "decltype"}))) {
        at = source_.partner(at);
      } else if (token == "(") {
        if (at > begin + 1 && source_.is_word(at - 1) && source_[at - 2] != "::") return at - 1;
        break;
      }
    }
    return std::nullopt;
  }

  /// Its members would otherwise keep every instruction that they call.
  std::optional<std::size_t> class_template_name(std::size_t begin, std::size_t limit) const {
    if (source_[begin] != "template" || source_[begin + 1] != "<") return std::nullopt;
    const std::size_t key = source_.closing_angle(begin + 1, limit).value_or(limit) + 1;
    const bool is_class = key < limit && is_one_of(source_[key], {"struct", "class"});
    return is_class && is_one_of(source_[key + 2], {"{", ":", ";"}) ? std::optional(key + 1) : std::nullopt;
  }

  void use_names_in(TokenRange range) {
    bool is_in_enum = false;
    for (std::size_t at = range.begin; at < range.end; ++at) {
      // An enumerator that has the name of an instruction is no use of that instruction.
      is_in_enum = is_in_enum ? source_[at] != ";" : source_[at] == "enum" && source_[at + 1] == "class";
      if (!source_.is_word(at) || (is_in_enum && !is_one_of(source_[at + 1], {"(", "<"}))) continue;
      if (const auto found = unused_.extract(source_[at]))
        used_.insert(used_.end(), found.mapped().begin(), found.mapped().end());
    }
  }

  SourceEditor source_;
  std::unordered_map<std::string_view, std::vector<TokenRange>> unused_;
  std::vector<TokenRange> used_;  // whose names are yet to be followed
  std::size_t end_of_last_function_ = 0;
};

}  // namespace

std::string without_unused_functions(std::string_view preprocessed, const Arguments& folders) {
  return Pruner(preprocessed).run(folders);
}

}  // namespace tilepod::toolchain
