#include "toolchain/build.hpp"

#include "toolchain/mpi_linking.hpp"

namespace tilepod::toolchain {

Build::Build(Installation installed, CommandLine parsed)
    : installation(std::move(installed)),
      line(std::move(parsed)),
      compiler(Compiler::identify(scratch)),
      warning_flags(compiler.translate_warnings(line.warning_flags, scratch)) {}

void Build::switch_to(Compiler other) {
  if (other.program == compiler.program) return;
  compiler = std::move(other);
  warning_flags = compiler.translate_warnings(line.warning_flags, scratch);
}

Arguments Build::base_command() const {
  Arguments command = joined({compiler.program, "-pthread"}, compiler.base_flags());
  // Reports then name the user's line, and not the one in those headers.
  if (!line.pto_headers.empty()) command.push_back("-fdebug-prefix-map=" + line.pto_headers + "=/tilepod-headers");
  return joined(std::move(command), compiler.translate_common(line.common_flags));
}

Arguments Build::compiler_command(const Source& source) const {
  Arguments command = joined(base_command(), warning_flags);
  const std::string& standard = source.is_cxx() ? line.cxx_standard : line.c_standard;
  if (!standard.empty()) command.push_back(standard);
  return command;
}

Arguments Build::preprocessor_flags() const {
  const std::filesystem::path own = installation.include_folder();
  Arguments flags{"-iquote", own, "-I", own, "-iquote", installation.alias_folder(), "-I", installation.alias_folder()};
  if (!line.pto_headers.empty())
    flags = joined({"-iquote", line.pto_headers, "-I", line.pto_headers, "-D__TILEPOD_VENDOR_PTO__"}, flags);
  flags.emplace_back(line.is_strict ? "-D__TILEPOD_STRICT__" : "-D__TILEPOD__");
  const Arguments& given = line.preprocessor_flags;
  for (std::size_t at = 0; at < given.size(); ++at) {
    // Naming our folder again as a system folder would move it behind the user's.
    std::error_code ignored;
    if (is_one_of(given[at], {"-isystem", "-idirafter"}) && std::filesystem::equivalent(given[at + 1], own, ignored)) {
      ++at;
    } else {
      flags.push_back(given[at]);
    }
  }
  append(flags, {"-idirafter", installation.late_alias_folder()});
  return joined(std::move(flags), mpi_header_flags(line));
}

Arguments dependency_flags(const Outputs& outputs) {
  if (outputs.dependency_file.empty()) return outputs.dependency_flags;
  return joined(outputs.dependency_flags, {"-MF", outputs.dependency_file});
}

}  // namespace tilepod::toolchain
