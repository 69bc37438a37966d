#include "toolchain/kernel_parameters.hpp"

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {
namespace {

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "__const", "__volatile", "__volatile__", "__restrict", "__restrict__",
                          "register", "struct", "class", "union", "enum", "typename", "template", "__gm__", "__ubuf__",
                          "_Nonnull", "_Nullable"});
}

bool is_builtin_type(std::string_view word) {
  return is_one_of(word, {"void",  "bool",     "char",       "char8_t",  "char16_t",    "char32_t", "wchar_t",
                          "short", "int",      "long",       "signed",   "unsigned",    "float",    "double",
                          "auto",  "__int128", "__signed__", "_Complex", "__complex__", "_Float16"});
}

bool is_type_operator(std::string_view word) {
  return is_one_of(word, {"decltype", "__decltype", "typeof", "__typeof", "__typeof__", "__underlying_type"});
}

std::optional<KernelParameter> parse_parameter(const SourceEditor& source, TokenRange range) {
  bool has_type = false;
  bool is_pack = false;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    const std::string_view token = source[at];
    if (token == "=" || token == ")") break;
    if (token == "...") {
      is_pack = true;
    } else if (token == "[") {
      at = source.partner(at);
    } else if (token == "(") {
      // Either it groups a declarator, as in `void (*name)(int)`, or it starts an unnamed function's parameters.
      if (!is_one_of(source[at + 1], {"*", "&"}) && source[at + 2] != "::") break;
    } else if (token == "<") {
      at = source.closing_angle(at, range.end).value_or(at);
    } else if (takes_operand(token) && source[at + 1] == "(") {
      has_type = has_type || is_type_operator(token);
      at = source.partner(at + 1);
    } else if (source.is_word(at) && !is_qualifier(token)) {
      const bool is_qualified = is_one_of(source[at - 1], {"::", "template"}) || is_one_of(source[at + 1], {"::", "<"});
      if (has_type && !is_qualified && !is_builtin_type(token)) return KernelParameter{token, is_pack};
      has_type = true;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<KernelParameter> named_parameters(const SourceEditor& source, TokenRange list) {
  std::vector<KernelParameter> parameters;
  for (const TokenRange declaration : source.split_at_commas(list)) {
    if (const auto parameter = parse_parameter(source, declaration)) parameters.push_back(*parameter);
  }
  return parameters;
}

bool takes_operand(std::string_view word) {
  return is_type_operator(word) || is_one_of(word, {"__attribute__", "__attribute", "alignas", "noexcept", "throw"});
}

}  // namespace tilepod::toolchain
