#include "toolchain/kernel_list.hpp"

#include <algorithm>
#include <utility>

#include "toolchain/arguments.hpp"
#include "toolchain/kernel_parameters.hpp"

namespace tilepod::toolchain {
namespace {

struct Declared {
  KernelDeclaration kernel;
  std::string qualified_name;
  std::vector<std::string> parameter_types;
};

/// As they are spelled, without what two declarations of one function commonly differ in.
std::vector<std::string> parameter_types_of(const SourceEditor& source, TokenRange list) {
  std::vector<std::string> types;
  for (const TokenRange parameter : source.split_at_commas(list)) {
    const std::vector<KernelParameter> named = named_parameters(source, parameter);
    std::string& type = types.emplace_back();
    bool is_const = false;
    for (std::size_t at = parameter.begin; at < parameter.end && source[at] != "="; ++at) {
      const bool is_name = !named.empty() && source[at].data() == named.front().name.data();
      is_const |= source[at] == "const";
      // Only what a pointer points to counts, wherever the word stands.
      if (is_one_of(source[at], {"*", "&"}) && std::exchange(is_const, false)) type += " const";
      if (!is_name && !is_one_of(source[at], {"const", "__gm__", "__restrict", "__restrict__", "std", "::"}))
        type += source[at];
    }
  }
  return types;
}

std::string qualified_name_of(const SourceEditor& source, const KernelDeclaration& kernel) {
  std::size_t last = kernel.parameters.begin;
  while (source[last].data() != kernel.name.data()) --last;
  std::string name(kernel.name);
  for (; source[last - 1] == "::" && source.is_word(last - 2); last -= 2)
    name.insert(0, std::string(source[last - 2]) + "::");
  return name;
}

std::vector<Declared> take_declarations(SourceEditor& source) {
  std::vector<Declared> all;
  std::vector<std::pair<std::string, std::size_t>> scopes{{"", source.size()}};  // a prefix, and where it ends
  for (std::size_t at = 0; at < source.size(); ++at) {
    while (at > scopes.back().second) scopes.pop_back();
    if (source[at] == "namespace") {
      std::string prefix = scopes.back().first;
      for (; source.is_word(at + 1) || source[at + 1] == "::"; ++at) prefix += source[at + 1];
      if (source[at + 1] == "{") scopes.emplace_back(prefix + "::", source.partner(at + 1));
    } else if (source[at] == "__global__") {
      source.erase({at, at + 1});
      const KernelDeclaration kernel = take_kernel_declaration(source, at);
      all.push_back({kernel, scopes.back().first + qualified_name_of(source, kernel),
                     parameter_types_of(source, kernel.parameters)});
    }
  }
  return all;
}

/// Types may be spelled in other ways, so a declaration that fits no definition exactly fits one of its length.
bool declares(const Declared& declaration, const Declared& definition, const std::vector<Declared>& all) {
  const auto is_defined_by = [&](const Declared& other) {
    return other.kernel.body && other.qualified_name == declaration.qualified_name &&
           other.parameter_types == declaration.parameter_types;
  };
  if (declaration.kernel.body || declaration.qualified_name != definition.qualified_name) return false;
  return is_defined_by(definition) || (declaration.parameter_types.size() == definition.parameter_types.size() &&
                                       std::ranges::none_of(all, is_defined_by));
}

}  // namespace

std::vector<KernelDeclaration> take_kernel_definitions(SourceEditor& source) {
  const std::vector<Declared> all = take_declarations(source);
  std::vector<KernelDeclaration> definitions;
  for (const Declared& definition : all) {
    if (!definition.kernel.body) continue;
    KernelDeclaration& kernel = definitions.emplace_back(definition.kernel);
    kernel.is_plain_name = kernel.is_plain_name && definition.qualified_name == kernel.name;
    for (const Declared& other : all) {
      if (!kernel.cores && other.kernel.cores && declares(other, definition, all)) kernel.cores = other.kernel.cores;
    }
  }
  return definitions;
}

}  // namespace tilepod::toolchain
