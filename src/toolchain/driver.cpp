#include "toolchain/driver.hpp"

#include <fmt/core.h>

#include <cstring>

#include "toolchain/build.hpp"
#include "toolchain/files.hpp"
#include "toolchain/kernel_file.hpp"
#include "toolchain/linker.hpp"
#include "toolchain/mpi_installation.hpp"
#include "toolchain/source_editor.hpp"
#include "toolchain/strict_names.hpp"

namespace tilepod::toolchain {
namespace {

using std::filesystem::path;

constexpr std::string_view kHelp = R"(Usage: tilepod cc [FLAGS] FILE...
Compiles and links NPU kernel source for this CPU. It takes the usual flags of g++ and clang++, and these:

  -xcce, --asc-aicore-lang   the files are kernel files, as are .asc and .cce files and
                             C++ files that hold __global__ or <<<
  --cce-aicore-arch=ARCH     dav-c220 (A2/A3) or dav-c310 (950) for mixed kernels; add -vec or -cube for one kind
  --npu-arch=ARCH            dav-2201 (A2/A3, the default) or dav-3510 (950)
  --cce-soc-version=CHIP     the same by the chip's name, such as Ascend910B4
  --cce-soc-core-type=KIND   VecCore or CubeCore
  --pto-headers DIR          build with the PTO headers in this include folder in place of tilepod's, for the 910
  --mpi=mpich|openmpi        the MPI behind <mpi.h>; mpich by default
  --strict                   refuse what would not build for an NPU: what the vendor's headers refuse,
                             tilepod's own names, calls of host libraries in kernels,
                             and over 32 KiB of stack
  --cce-pto-auto-enable      PTO's automatic mode: tilepod places the tiles and orders the pipes
  --cce-auto-sync=on|off     whether Ascend C's calls on tensors get the flags that the vendor's compiler inserts
  --launch-headers DIR       write aclrtlaunch_<kernel>.h there for each kernel, as ascendc_library() does
  --all-errors               print the compiler's whole output, also from inside tilepod's headers
  --no-hooks                 do not show the runtime the plain loads and stores of kernels

Accepted without effect: --cce-fatobj-link, --cce-pto-enable, --cce-enable-print, --cce-aicore-only,
--cce-disable-kernel-global-attr-check, --cce-enable-sanitizer, --sanitizer, --run-mode=MODE, -mllvm OPTION,
-Xhost-start, -Xhost-end, -Xaicore-start, -Xaicore-end, -s.
TILEPOD_CXX names the underlying compiler; the default is g++, then clang++. Ascend C goes to clang++.

Examples:
  tilepod cc program.asc -o program
  tilepod cc -xcce --cce-aicore-arch=dav-c220-cube -c multiply.cpp
  tilepod cc main.cpp multiply.o -o program
)";

/// Commands such as `--version` or `-Wl,--version`, which ask about the tools and have no input.
int answer_query(const Build& build) {
  const Arguments flags = joined(build.line.common_flags, build.line.link_items);
  const auto is_query = [](const std::string& flag) {
    return flag == "-v" || starts_with_one_of(flag, {"--version", "--help=", "-dump", "-print-", "--print-", "-Wl,"});
  };
  if (std::none_of(flags.begin(), flags.end(), is_query)) throw UsageError("no input files; see `tilepod cc --help`");
  return run(joined({build.compiler.program}, flags));
}

int compile_plain_file(const Build& build, const Source& source, Stage stage, const Outputs& outputs) {
  Arguments command =
      joined(joined(build.compiler_command(source), build.preprocessor_flags()), dependency_flags(outputs));
  command.emplace_back(stage == Stage::Preprocess    ? "-E"
                       : stage == Stage::CheckSyntax ? "-fsyntax-only"
                       : stage == Stage::Assembly    ? "-S"
                                                     : "-c");
  if (!outputs.file.empty()) append(command, {"-o", outputs.file});
  return run(joined(std::move(command), {"-x", source.language, source.path}));
}

int compile_source(Build& build, const Source& source, Stage stage, const Outputs& outputs) {
  const bool is_kernel_file =
      source.kind == SourceKind::Undecided ? holds_kernels(build, source) : source.kind == SourceKind::Kernel;
  try {
    if (is_kernel_file) return compile_kernel_file(build, source, stage, outputs);
    if (build.line.is_strict && source.is_cxx() && source.path != "-") {
      check_names(preprocess_plainly(build, source), build.installation);
    }
    return compile_plain_file(build, source, stage, outputs);
  } catch (const SourceError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

/// The outputs under the names that a compiler would choose, since the real one sees only our temporary files.
Outputs outputs_for(const CommandLine& line, const Source& source) {
  const DependencyRequest& request = line.dependencies;
  Outputs outputs{line.output, request.file, request.flags};
  const std::string stem = path(source.path).stem();
  if (outputs.file.empty() && line.stage >= Stage::Assembly && !source.language.ends_with("-header")) {
    outputs.file = stem + (line.stage == Stage::Assembly ? ".s" : ".o");
  }
  if (request.beside_compiling && line.stage != Stage::Preprocess) {
    const std::string target = outputs.file.empty() ? stem + ".o" : outputs.file;
    if (request.file.empty()) outputs.dependency_file = path(target).replace_extension(".d");
    if (!request.names_target) append(outputs.dependency_flags, {"-MQ", target});
  }
  return outputs;
}

int compile_each(Build& build) {
  int worst = 0;
  for (const Source& source : build.line.sources) {
    worst = std::max(worst, compile_source(build, source, build.line.stage, outputs_for(build.line, source)));
  }
  return worst;
}

int compile_and_link(Build& build) {
  Arguments objects;
  std::string rules;
  for (const Source& source : build.line.sources) {
    Outputs outputs = outputs_for(build.line, source);
    outputs.file = objects.emplace_back(build.scratch.new_file(path(source.path).stem().string() + ".o"));
    if (const int status = compile_source(build, source, Stage::Object, outputs); status != 0) return status;
    // The sources of one program share its dependency file.
    if (build.line.dependencies.beside_compiling && !build.line.output.empty() &&
        exists(path(outputs.dependency_file))) {
      write_file(outputs.dependency_file, rules += read_file(outputs.dependency_file));
    }
  }
  return run(link_command(build, objects));
}

void check_sources(const CommandLine& line) {
  constexpr std::uintmax_t kMostSourceBytes = 64 << 20;
  for (const Source& source : line.sources) {
    if (source.path == "-") continue;
    std::error_code error;
    const auto status = std::filesystem::status(source.path, error);
    if (error || is_directory(status)) {
      throw UsageError(fmt::format("cannot read '{}': {}", source.path, error ? error.message() : "it is a folder"));
    }
    check_size(source.path, kMostSourceBytes);
  }
}

/// `-o *.cpp` and `-MF *.cpp` are slips that would cost a source.
void check_output(const CommandLine& line, std::string_view flag, const path& output) {
  std::error_code ignored;
  if (!is_regular_file(output, ignored)) return;
  const auto is_output = [&](const std::string& input) { return equivalent(output, input, ignored); };
  const std::string extension = output.extension();
  const bool is_source = has_cxx_extension(output.string()) || has_kernel_extension(output.string()) ||
                         is_one_of(extension, {".c", ".h", ".hh", ".hpp", ".hxx", ".inc"});
  // Preprocessed text may well be named as a source, and is told by its first line marker.
  const bool is_own_text = flag == "-o" && line.stage == Stage::Preprocess && read_file(output).starts_with("# ");
  if (std::ranges::any_of(line.sources, is_output, &Source::path) ||
      (is_source && !is_own_text && file_size(output) > 0))
    throw UsageError(fmt::format("{} {} would overwrite the source file", flag, output.string()));
  if (std::ranges::any_of(line.link_inputs, is_output))
    throw UsageError(fmt::format("{} {} would overwrite an input of this command", flag, output.string()));
}

}  // namespace

int compile(const Installation& installation, const std::vector<std::string>& arguments,
            const HeaderCache& header_cache, std::string* warnings) {
  CommandLine line = parse_command_line(arguments);
  if (line.wants_help) {
    fmt::print("{}", kHelp);
    return 0;
  }
  check_sources(line);
  check_output(line, "-o", line.output);
  check_output(line, "-MF", line.dependencies.file);
  Build build(installation, std::move(line));
  build.header_cache = header_cache;
  const bool links = build.line.stage == Stage::Link;
  const bool names_library =
      std::ranges::any_of(build.line.link_items, [](const std::string& item) { return item.starts_with("-l"); });
  const bool has_link_inputs = names_library || !build.line.link_inputs.empty();
  if (build.line.sources.empty() && !(links && has_link_inputs)) return answer_query(build);
  const int status = links ? compile_and_link(build) : compile_each(build);
  if (status != 0) fmt::print(stderr, "{}", note_on_missing_headers(build.line.mpi.value_or(MpiFlavour::Mpich)));
  // A compiler does not always name this cause.
  if (status != 0 && space(build.scratch.path()).available < (1 << 20))
    fmt::print(stderr, "tilepod: note: {}: {}\n", build.scratch.path().parent_path().string(), std::strerror(ENOSPC));
  if (warnings != nullptr) *warnings = build.warnings;
  return status;
}

}  // namespace tilepod::toolchain
