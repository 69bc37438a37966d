#include "toolchain/foreign_headers.hpp"

#include <fmt/core.h>

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

void refuse_foreign_headers(const Build& build, const Source& source, std::string_view preprocessed) {
  if (!build.line.pto_headers.empty()) return;
  for (const std::filesystem::path folder : build.line.include_folders) {
    std::error_code ignored;
    if (!exists(folder / "pto/pto-inst.hpp", ignored) ||
        equivalent(folder, build.installation.include_folder(), ignored))
      continue;
    const std::string line_marker = fmt::format("# 1 \"{}", (folder / "pto/").string());
    const std::size_t at = preprocessed.find(line_marker);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = preprocessed.substr(at + line_marker.size());
    throw SourceError(fmt::format(
        "{}: error: tilepod has no pto/{}, and the one in '{}' cannot be mixed with its own headers; for the "
        "910, build with --pto-headers '{}'",
        source.path, rest.substr(0, rest.find('"')), folder.string(), folder.string()));
  }
}

}  // namespace tilepod::toolchain
