#include "toolchain/kernel_file.hpp"

#include <fmt/core.h>

#include <list>

#include "toolchain/device_object.hpp"
#include "toolchain/files.hpp"
#include "toolchain/rewriter.hpp"
#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {
namespace {

using entry::CoreKind;
using std::filesystem::path;

/// A compiler run whose diagnostics mostly repeat the host's, and so are shown only if it alone fails.
class QuietRun {
 public:
  QuietRun(const Arguments& command, ScratchFolder& scratch)
      : errors_(scratch.new_file("errors")), process_(joined(command, {"-w"}), {.errors = errors_}) {}

  int wait() {
    const int status = process_.wait();
    if (status != 0) fmt::print(stderr, "{}", read_file(errors_));
    return status;
  }

 private:
  path errors_;
  Process process_;
};

struct DevicePass {
  DevicePass(path output, const Arguments& command, ScratchFolder& scratch)
      : object(std::move(output)), compilation(joined(command, {"-c", "-o", object}), scratch) {}

  path object;
  QuietRun compilation;
  DeviceSymbols symbols;
};

class KernelFile {
 public:
  KernelFile(Build& build, const Source& source, const Outputs& outputs)
      : build_(build), source_(source), outputs_(outputs), target_(build.line.target.value_or(Target{})) {}

  int compile(Stage stage) {
    Arguments preprocess = joined(preprocess_command(target_.first_kind()), dependency_flags(outputs_));
    if (stage == Stage::Preprocess)
      return run(outputs_.file.empty() ? preprocess : joined(preprocess, {"-o", outputs_.file}));

    const path preprocessed = build_.scratch.new_file("source.ii");
    if (const int status = run(joined(preprocess, {"-o", preprocessed})); status != 0) return status;
    text_ = read_file(preprocessed);
    unit_ = digest(std::filesystem::absolute(source_.path).string() + digest(text_) +
                   target_.macro_flags(target_.first_kind()).back());

    const RewrittenSource host = rewritten(text_, {});
    if (stage == Stage::CheckSyntax) return run(joined(compile_command(host.text), {"-fsyntax-only"}));
    if (stage == Stage::Assembly) return run(joined(device_command(text_, {true, true}), {"-S", "-o", outputs_.file}));
    if (!host.needs.vector && !host.needs.cube)
      return run(joined(compile_command(host.text), {"-c", "-o", outputs_.file}));
    return compile_with_kernels(host);
  }

 private:
  /// The device compiler optimises by default, and kernels are slow without it; a plain -g asks for a debug build.
  Arguments compiler_command() const {
    Arguments command = build_.compiler_command(source_);
    const Arguments& given = build_.line.common_flags;
    if (std::none_of(given.begin(), given.end(), [](const std::string& flag) {
          return starts_with_one_of(flag, {"-O", "-g"});
        })) {
      command.emplace_back("-O2");
    }
    return command;
  }

  Arguments preprocess_command(CoreKind kind) const {
    const path headers = build_.installation.include_folder() / "tilepod";
    Arguments command = joined(compiler_command(), target_.macro_flags(kind));
    append(command, {"-D__TILEPOD_KERNEL_FILE__", "-include", headers / "prelude.hpp", "-include",
                     headers / "entry/kernel_stub.hpp"});
    append(command, build_.preprocessor_flags());
    // g++ has no switch for this warning alone.
    const Arguments& warnings = build_.line.warning_flags;
    if (!build_.compiler.is_clang && std::count(warnings.begin(), warnings.end(), "-Wno-macro-redefined") > 0)
      command.emplace_back("-w");
    // Fortified headers would hide memcpy and printf behind other names. -Wp, flags come last.
    append(command, {"-Wp,-U_FORTIFY_SOURCE", "-E", "-x", "c++", source_.path});
    return command;
  }

  RewrittenSource rewritten(std::string_view text, ServedCores serves) const {
    return rewrite(text, {unit_, target_, serves, build_.compiler.is_clang, build_.installation.include_folder() / ""});
  }

  Arguments compile_command(std::string_view text) const {
    const path file = build_.scratch.new_file("rewritten.ii");
    write_file(file, text);
    return joined(joined(compiler_command(), build_.compiler.kernel_file_flags()), {file});
  }

  Arguments device_command(std::string_view text, ServedCores serves) const {
    Arguments command = joined(compile_command(rewritten(text, serves).text), build_.compiler.device_flags());
    // With this flag clang reaches variables through local aliases, which the host's definitions could not replace.
    std::erase(command, "-fno-semantic-interposition");
    if (build_.line.hooks) append(command, build_.compiler.hook_flags());
    return command;
  }

  /// Leaves `cube_text_` empty if cube cores run the same text as vector cores.
  int preprocess_for_cube() {
    Outputs cube = outputs_;
    cube.file = build_.scratch.new_file("cube.ii");
    if (!cube.dependency_file.empty()) cube.dependency_file = build_.scratch.new_file("cube.d");
    const Arguments command =
        joined(joined(preprocess_command(CoreKind::Cube), dependency_flags(cube)), {"-o", cube.file});
    if (const int status = QuietRun(command, build_.scratch).wait(); status != 0) return status;
    if (std::string text = read_file(cube.file); text != text_) cube_text_ = std::move(text);
    if (!cube_text_.empty() && !cube.dependency_file.empty()) {
      write_file(outputs_.dependency_file, read_file(outputs_.dependency_file) + read_file(cube.dependency_file));
    }
    return 0;
  }

  int compile_with_kernels(const RewrittenSource& host) {
    const path host_object = build_.scratch.new_file("host.o");
    Process host_compilation(joined(compile_command(host.text), {"-c", "-o", host_object}));
    if (target_.has_both_kinds() && host.needs.cube) {
      if (const int status = preprocess_for_cube(); status != 0) return status;
    }
    std::list<DevicePass> passes;
    const auto start_pass = [&](std::string_view text, ServedCores serves) {
      passes.emplace_back(build_.scratch.new_file("device.o"), device_command(text, serves), build_.scratch);
    };
    const bool shares_host_text = cube_text_.empty() || host.needs.vector;
    if (shares_host_text) start_pass(text_, {.vector = true, .cube = cube_text_.empty()});
    if (!cube_text_.empty()) start_pass(cube_text_, {.cube = true});

    if (const int status = host_compilation.wait(); status != 0) return status;
    for (DevicePass& pass : passes) {
      if (const int status = pass.compilation.wait(); status != 0) return status;
      pass.symbols = find_kernel_variables(pass.object);
    }
    if (!cube_text_.empty()) refuse_private_variables(passes.back().symbols);
    // A variable that is local to the file exists once per copy. If kernels use one, the device's copy is the host's
    // too.
    return merge(host_object, passes, shares_host_text && !passes.front().symbols.private_variables.empty());
  }

  /// A function's own static variables initialise themselves, so the cube's copy may keep those.
  void refuse_private_variables(const DeviceSymbols& cube) const {
    for (const std::string& variable : cube.private_variables) {
      if (starts_with_one_of(variable, {"_ZZ", "_ZGVZ"})) continue;
      throw SourceError(fmt::format(
          "{}: error: cube code uses the file-local variable '{}', which it cannot share with the host because this "
          "file has "
          "separate code for cube and vector cores; make the variable constexpr, or give it external linkage",
          source_.path, demangled(variable)));
    }
  }

  int merge(const path& host_object, const std::list<DevicePass>& passes, bool first_pass_is_host) const {
    Arguments link{"ld", "-r", "-o", outputs_.file};
    if (!first_pass_is_host) link.push_back(host_object);
    for (const DevicePass& pass : passes) {
      Arguments edit = joined({"objcopy", pass.object}, redirecting_flags());
      if (!first_pass_is_host || &pass != &passes.front()) append(edit, isolating_flags(pass.symbols));
      if (const int status = run(edit); status != 0) return status;
      link.push_back(pass.object);
    }
    return run(link);
  }

  Build& build_;
  const Source& source_;
  const Outputs& outputs_;
  Target target_;
  std::string unit_;
  std::string text_;
  std::string cube_text_;
};

}  // namespace

int compile_kernel_file(Build& build, const Source& source, Stage stage, const Outputs& outputs) {
  try {
    return KernelFile(build, source, outputs).compile(stage);
  } catch (const SourceError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

bool holds_kernels(Build& build, const Source& source) {
  if (uses_kernel_syntax(read_file(source.path))) return true;
  // Errors are left for the real compilation to report; the text up to them still counts.
  const path preprocessed = build.scratch.new_file("probe.ii");
  Arguments command = joined(build.compiler_command(source), build.preprocessor_flags());
  append(command, {"-D__global__=__global__", "-E", "-x", "c++", source.path});
  run(command, {.output = preprocessed, .errors = "/dev/null"});
  return uses_kernel_syntax(read_file(preprocessed));
}

}  // namespace tilepod::toolchain
