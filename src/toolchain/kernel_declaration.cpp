#include "toolchain/kernel_declaration.hpp"

#include "toolchain/arguments.hpp"
#include "toolchain/kernel_parameters.hpp"

namespace tilepod::toolchain {
namespace {

/// Markers may precede `__global__`, back to the end of the previous declaration or of the template's head.
std::size_t start_of_specifiers(const SourceEditor& source, std::size_t marker) {
  std::size_t at = marker;
  while (at > 0 && !is_one_of(source[at - 1], {";", "{", "}", ">", ":"})) {
    at = source.closes_bracket(at - 1) ? source.partner(at - 1) : at - 1;
  }
  return at;
}

CoreCounts core_ratio(const SourceEditor& source, std::size_t name) {
  const auto counts = source[name + 1] == "(" ? source.split_at_commas({name + 2, source.partner(name + 1)})
                                              : std::vector<TokenRange>{};
  if (counts.size() != 2)
    source.fail(name, "a mixed kernel states two numbers, its cube and vector cores: __mix__(1, 2)");
  return {source.spelling(counts[0]), source.spelling(counts[1])};
}

/// `open` is the outer bracket of `__attribute__((...))` or of `[[...]]`.
void take_core_attributes(SourceEditor& source, std::size_t open, std::optional<CoreCounts>& cores) {
  for (const TokenRange attribute : source.split_at_commas({open + 2, source.partner(open) - 1})) {
    const std::size_t name = source[attribute.begin] == "bisheng" ? attribute.begin + 2 : attribute.begin;
    if (source[name] == "aic") {
      cores = {"1", "0"};
    } else if (source[name] == "aiv") {
      cores = {"0", "1"};
    } else if (source[name] == "core_ratio") {
      cores = core_ratio(source, name);
    } else {
      continue;
    }
    source.erase(attribute);
  }
}

}  // namespace

KernelDeclaration take_kernel_declaration(SourceEditor& source, std::size_t marker) {
  KernelDeclaration kernel{};
  bool has_parameters = false;
  std::string_view last_name;
  std::size_t at = start_of_specifiers(source, marker);
  for (; at < source.size() && !is_one_of(source[at], {";", "{", "=", "}"}); ++at) {
    const std::string_view token = source[at];
    if (token == "__cube__") {
      kernel.cores = {"1", "0"};
    } else if (token == "__vector__") {
      kernel.cores = {"0", "1"};
    } else if (token == "__mix__") {
      kernel.cores = core_ratio(source, at);
      at = source.partner(at + 1);
    } else if ((takes_operand(token) || token == "__schedmode__") && source[at + 1] == "(") {
      if (token.starts_with("__attribute") && source[at + 2] == "(") take_core_attributes(source, at + 1, kernel.cores);
      at = source.partner(at + 1);
    } else if (token == "[") {
      if (source[at + 1] == "[") take_core_attributes(source, at, kernel.cores);
      at = source.partner(at);
    } else if (token == "<") {
      at = source.closing_angle(at, source.size()).value_or(at);
    } else if (token == "(") {
      const std::size_t close = source.partner(at);
      if (!has_parameters) {
        kernel.name = last_name;
        kernel.parameters = {at + 1, close};
      }
      has_parameters = true;
      at = close;
    } else if (token == "try") {
      source.fail(at, "a kernel's body cannot be a try block: device code has no exceptions");
    } else if (source.is_word(at)) {
      last_name = token;
    }
  }
  if (!has_parameters) source.fail(marker, "__global__ must mark a function");
  if (source[at] == "{") kernel.body = at;
  return kernel;
}

}  // namespace tilepod::toolchain
