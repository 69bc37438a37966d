#include "toolchain/strict_names.hpp"

#include <fmt/core.h>

#include "toolchain/arguments.hpp"
#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {
namespace {

/// Empty if the name that starts here may be used.
std::string private_name_at(const SourceEditor& source, std::size_t at) {
  const bool is_qualifier = source[at + 1] == "::";
  if (source[at] == "pto") return is_qualifier && source[at + 2] == "pto_detail" ? "pto::pto_detail" : "";
  if (source[at] != "tilepod") return "";
  const std::size_t before = source[at - 1] == "::" ? at - 2 : at - 1;
  if (is_qualifier) return is_one_of(source[at + 2], {"ops", "testing"}) ? "" : source.spelling({at, at + 3});
  const bool is_aliased = source[before] == "=" && source[before - 2] == "namespace";
  return source[before] == "namespace" || is_aliased ? "namespace tilepod" : "";
}

}  // namespace

bool is_interface_header(std::string_view file, const Installation& installation) {
  const std::filesystem::path own = installation.include_folder();
  return file.starts_with((own / "").string()) && !file.starts_with((own / "tilepod/ops/").string());
}

void check_names(std::string_view preprocessed, const Installation& installation) {
  const SourceEditor source(preprocessed);
  for (std::size_t at = 0; at < source.size(); ++at) {
    const std::string name = private_name_at(source, at);
    if (name.empty() || is_interface_header(source.file_of(at), installation)) continue;
    source.fail(at, fmt::format("'{}' is private to tilepod, and --strict allows only the vendor's names", name));
  }
}

}  // namespace tilepod::toolchain
