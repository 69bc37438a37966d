#include "toolchain/editor.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "toolchain/ascend_c.hpp"
#include "toolchain/files.hpp"
#include "toolchain/kernel_file.hpp"
#include "toolchain/mpi_linking.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

/// JSON is YAML too.
std::string yaml_of(const Arguments& words) {
  return nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Arguments flags_for_clangd(const Build& build) {
  constexpr std::string_view kPrefix = "@PREFIX@";
  Arguments flags;
  std::istringstream lines(read_file(build.installation.data_folder() / "clangd.flags"));
  for (std::string flag; std::getline(lines, flag);) {
    if (const std::size_t at = flag.find(kPrefix); at != std::string::npos)
      flag.replace(at, kPrefix.size(), build.installation.prefix);
    flags.push_back(flag);
  }
  const Target target = build.line.target.value_or(Target{});
  if (target.architecture == entry::Architecture::A5) flags.emplace_back("-D__NPU_ARCH__=3510");
  if (target.cores == DefaultCores::Cube) flags.emplace_back("-D__DAV_CUBE__");
  // clangd works in each file's own folder.
  for (const std::string& flag : build.line.preprocessor_flags) {
    const bool is_folder = is_one_of(flags.back(), {"-I", "-isystem", "-iquote", "-idirafter"});
    flags.push_back(is_folder ? std::filesystem::absolute(flag).string() : flag);
  }
  return joined(joined(flags, build.line.common_flags), mpi_header_flags(build.line));
}

}  // namespace

std::string clangd_configuration(const Installation& installation, const Arguments& arguments) {
  Build build(installation, parse_command_line(arguments));
  Arguments flags = flags_for_clangd(build);
  Arguments dropped{"--cce-*", "--npu-*", "--asc-*",  "--run-mode*", "-Xhost-*", "-Xaicore-*",
                    "-mllvm",  "-x",      "--strict", "--no-hooks",  "--mpi*"};
  append(flags, {build.line.cxx_standard, "-D__TILEPOD_PLAIN_KERNELS__"});
  std::string text = fmt::format(
      "# From `tilepod clangd`.\nIf:\n  PathMatch: '.*\\.(asc|cce|cpp|cc|cxx|h|hh|hpp)'\nCompileFlags:\n  Compiler: "
      "clang++\n"
      "  Remove: {}\n  Add: {}\n"
      "Diagnostics:\n  Suppress: [kern_call_not_global_function]\n",
      yaml_of(dropped), yaml_of(flags));
  for (const Source& source : build.line.sources) {
    if (!std::filesystem::is_regular_file(source.path))
      throw UsageError(fmt::format("there is no file '{}'", source.path));
    const bool is_in_ascend_c = is_ascend_c(preprocess_plainly(build, source), installation.include_folder() / "");
    const std::string pattern =
        std::regex_replace(std::filesystem::relative(source.path).string(), std::regex(R"([^\w/\x80-\xff])"), R"(\$&)");
    text += fmt::format("---\nIf:\n  PathMatch: {}\nCompileFlags:\n  Add: [{}]\n", yaml_of({pattern}),
                        is_in_ascend_c ? kWholeAscendC : "-D__TILEPOD_EDITS_PTO__");
  }
  return text;
}

Arguments without_flags_for_clangd(Arguments arguments) {
  for (std::string& argument : arguments) {
    if (argument.starts_with('@') && argument.ends_with(".clangd"))
      argument = std::filesystem::path(argument).replace_extension(".flags");
  }
  return arguments;
}

}  // namespace tilepod::toolchain
