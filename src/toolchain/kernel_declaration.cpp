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

/// What KERNEL_TASK_TYPE_DEFAULT says in the body that starts at `open`.
std::optional<CoreCounts> task_type_in(const SourceEditor& source, std::size_t open) {
  for (std::size_t at = open, end = source.partner(open); at < end; ++at) {
    if (source[at] != "__tilepod_task_type") continue;
    const std::string_view type = source[source.partner(at + 1) - 1];
    if (is_one_of(type, {"KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"})) return CoreCounts{"0", "1"};
    if (is_one_of(type, {"KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0"})) return CoreCounts{"1", "0"};
    if (type == "KERNEL_TYPE_MIX_AIC_1_1") return CoreCounts{"1", "1"};
    if (type == "KERNEL_TYPE_MIX_AIC_1_2") return CoreCounts{"1", "2"};
    source.fail(at, std::string(type) + " is no kernel type of this chip, such as KERNEL_TYPE_MIX_AIC_1_2");
  }
  return {};
}

}  // namespace

KernelDeclaration take_kernel_declaration(SourceEditor& source, std::size_t marker) {
  KernelDeclaration kernel{};
  bool has_parameters = false;
  std::string_view last_name;
  std::size_t at = start_of_specifiers(source, marker);
  kernel.is_plain_name = source[at - 1] != ">";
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
  if (kernel.body && !kernel.cores) kernel.cores = task_type_in(source, at);
  return kernel;
}

}  // namespace tilepod::toolchain
