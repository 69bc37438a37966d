#include "toolchain/kernel_file.hpp"

#include <fmt/format.h>

#include <list>

#include "toolchain/ascend_c.hpp"
#include "toolchain/device_pass.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/files.hpp"
#include "toolchain/foreign_headers.hpp"
#include "toolchain/host_guards.hpp"
#include "toolchain/kernel_kinds.hpp"
#include "toolchain/launch_headers.hpp"
#include "toolchain/source_editor.hpp"
#include "toolchain/strict_kernels.hpp"
#include "toolchain/strict_names.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

using entry::CoreKind;
using std::filesystem::path;

/// Refuses a huge text, since its tokens would take many times its size in memory.
std::string read_preprocessed(const path& file, const Source& source) {
  constexpr std::uintmax_t kMostBytes = 128 << 20;
  if (const std::uintmax_t bytes = file_size(file); bytes > kMostBytes) {
    throw UsageError(fmt::format("'{}' has {} bytes with its headers, but the limit is {} MiB", source.path, bytes,
                                 kMostBytes >> 20));
  }
  return read_file(file);
}

class KernelFile {
 public:
  KernelFile(Build& build, const Source& source, const Outputs& outputs)
      : build_(build), source_(source), outputs_(outputs), target_(build.line.target.value_or(Target{})) {}

  int compile(Stage stage) {
    if (const int status = preprocess(stage); status != 0) return status;
    if (stage == Stage::Preprocess) {
      const Arguments command = joined(preprocess_command(target_.first_kind()), dependency_flags(outputs_));
      return run(outputs_.file.empty() ? command : joined(command, {"-o", outputs_.file}));
    }
    const std::string& whole = text_.whole();
    refuse_foreign_headers(build_, source_, whole);
    unit_ = digest(fmt::format("{} {}", digest(whole), fmt::join(preprocess_command(target_.first_kind()), " ")));
    places_tiles_ = whole.find("tilepod/front/placement.hpp\"") != std::string::npos;

    RewrittenSource host = rewrite(text_.rest(), options_for({}));
    if (cube_preprocessing_ && (host.needs.cube || host.has_unstated_kernel)) {
      if (const int status = finish_preprocessing_for_cube(); status != 0) return status;
    }
    if (cube_text_ && !is_ascend_c_ && (!host.needs.cube || leaves_cube_code_to_others(host))) {
      target_.cores = deduce_cores(whole, cube_text_->whole());
      host = rewrite(text_.rest(), options_for({}));
      if (!host.needs.cube) cube_text_.reset();
    }
    const std::string launchers =
        build_.line.launch_headers.empty() ? "" : write_launch_headers(whole, build_.line.launch_headers);
    if (tests_device_macros(whole, own_headers())) warn_of_guards();
    if (build_.line.is_strict) check_names(whole + (cube_text_ ? cube_text_->whole() : ""), build_.installation);
    if (stage == Stage::Assembly) {
      const path input = write_rewritten(build_, rewrite(whole, options_for({true, true})).text);
      return run(joined(with_device_flags(build_, compile_command()), {"-S", input, "-o", outputs_.file}));
    }
    CompilerInput for_host(build_, compile_command(), text_, options_for({}));
    if (stage == Stage::CheckSyntax) return check_syntax(for_host.command(launchers), host.needs);
    if (!host.needs.vector && !host.needs.cube)
      return finish_host(start_host(joined(for_host.command(launchers), {"-c", "-o", outputs_.file})));
    std::list<DevicePass> passes = device_passes(host.needs);
    return compile_with_kernels(for_host.command(launchers), passes);
  }

 private:
  /// Whether the cube's code can only belong to kernels that state no kind of core.
  bool leaves_cube_code_to_others(const RewrittenSource& host) const {
    return host.has_unstated_kernel && !rewrite(cube_text_->rest(), options_for({})).has_work_for_cube;
  }

  /// Ascend C is preprocessed by clang, with all of its headers. Only the result tells whether the file is in that
  /// language, so this starts from a guess, and preprocesses again if the guess was wrong.
  int preprocess(Stage stage) {
    const Compiler usual = build_.compiler;
    const bool seems_ascend_c =
        is_regular_file(path(source_.path)) && find_program("clang++") && looks_like_ascend_c(read_file(source_.path));
    const path errors = build_.scratch.new_file("errors");
    const auto read = [&](bool as_ascend_c) {
      is_ascend_c_ = as_ascend_c;
      build_.switch_to(as_ascend_c ? usual.for_ascend_c(source_.path) : usual);
      return preprocess(stage, errors);
    };
    int status = read(seems_ascend_c);
    bool is_settled = is_ascend_c(text_.whole(), own_headers()) == seems_ascend_c;
    if (!is_settled && seems_ascend_c) {
      status = read(false);
      is_settled = !is_ascend_c(text_.whole(), own_headers());
    }
    if (!is_settled) status = read(true);
    if (build_.line.synchronises.value_or(false) && !is_ascend_c_ &&
        text_.whole().find("/pto/pto-inst.hpp\"") != std::string::npos) {
      throw UsageError("--cce-auto-sync is only for Ascend C; in PTO use explicit flags, or --cce-pto-auto-enable");
    }
    if (stage == Stage::Preprocess) return 0;
    fmt::print(stderr, "{}", read_file(errors));
    return status;
  }

  int preprocess(Stage stage, const path& errors) {
    const bool is_wanted = stage != Stage::Preprocess;
    if (is_wanted && target_.has_both_kinds()) start_preprocessing_for_cube();
    const Arguments command =
        joined(preprocess_command(target_.first_kind()), is_wanted ? dependency_flags(outputs_) : Arguments{});
    const path output = build_.scratch.new_file("source.ii");
    const int status = run(command, {output, errors});
    text_ = Preprocessed(build_, read_preprocessed(output, source_));
    return status;
  }

  std::unique_ptr<Process> start_host(const Arguments& command) {
    host_errors_ = build_.scratch.new_file("errors");
    return std::make_unique<Process>(is_on_terminal() ? joined(command, {"-fdiagnostics-color=always"}) : command,
                                     Redirection{.errors = host_errors_});
  }

  int finish_host(const std::unique_ptr<Process>& compilation) const {
    const int status = compilation->wait();
    print_diagnostics(build_, read_file(host_errors_), text_.whole());
    return status;
  }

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

  Arguments preprocess_command(CoreKind kind) const { return preprocess_command(target_.macro_flags(kind)); }

  Arguments preprocess_command(const Arguments& macros) const {
    const path headers = build_.installation.include_folder() / "tilepod";
    Arguments command = joined(compiler_command(), macros);
    append(command, {"-D__TILEPOD_KERNEL_FILE__", "-D__CCE__", "-include", headers / "prelude.hpp", "-include",
                     headers / "entry/kernel_stub.hpp", "-include", headers / "entry/kernel_at_load.hpp"});
    if (is_ascend_c_) command.emplace_back(kWholeAscendC);
    append(command, build_.preprocessor_flags());
    // g++ has no switch for this warning alone.
    const Arguments& warnings = build_.line.warning_flags;
    if (!build_.compiler.is_clang && std::count(warnings.begin(), warnings.end(), "-Wno-macro-redefined") > 0)
      command.emplace_back("-w");
    // Fortified headers would hide memcpy and printf behind other names. -Wp, flags come last.
    append(command, {"-Wp,-U_FORTIFY_SOURCE", "-E", "-x", "c++", source_.path});
    return command;
  }

  Arguments compile_command() const { return joined(compiler_command(), build_.compiler.kernel_file_flags()); }

  RewriteOptions options_for(ServedCores serves) const {
    return {.unit = unit_,
            .target = target_,
            .serves = serves,
            .for_clang = build_.compiler.is_clang,
            .cleans_cache = build_.line.cleans_cache,
            .keeps_cache_at_end = build_.line.keeps_cache_at_end,
            .lacks_hooks = !build_.line.hooks,
            .is_ascend_c = is_ascend_c_,
            .synchronises_itself = is_ascend_c_ && build_.line.synchronises.value_or(true),
            .places_tiles = places_tiles_,
            .workspace_from_end = is_ascend_c_ ? build_.line.workspace_from_end() : 0,
            .own_headers = own_headers(),
            .pto_headers = build_.line.pto_headers};
  }

  std::string own_headers() const { return build_.installation.include_folder() / ""; }

  void warn_of_guards() {
    const path host_view = build_.scratch.new_file("host.ii");
    run(preprocess_command({kMarkAicore, kMarkAscendAicore}), {.output = host_view, .errors = "/dev/null"});
    const std::string warnings =
        warn_of_dropped_host_code(text_.whole(), read_preprocessed(host_view, source_), own_headers());
    fmt::print(stderr, "{}", warnings);
    build_.warnings += warnings;
  }

  int check_syntax(const Arguments& compile_host, ServedCores needs) {
    const int status = finish_host(start_host(joined(compile_host, {"-fsyntax-only"})));
    if (status != 0 || !needs.cube || !cube_text_) return status;
    const path cube = write_rewritten(build_, rewrite(cube_text_->whole(), options_for({.cube = true})).text);
    return QuietRun(joined(compile_command(), {cube, "-fsyntax-only"}), build_.scratch)
        .wait(build_, cube_text_->whole());
  }

  void start_preprocessing_for_cube() {
    cube_outputs_ = outputs_;
    cube_outputs_.file = build_.scratch.new_file("cube.ii");
    if (!outputs_.dependency_file.empty()) cube_outputs_.dependency_file = build_.scratch.new_file("cube.d");
    const Arguments command = joined(preprocess_command(CoreKind::Cube), dependency_flags(cube_outputs_));
    cube_preprocessing_.emplace(joined(command, {"-o", cube_outputs_.file}), build_.scratch);
  }

  int finish_preprocessing_for_cube() {
    if (const int status = cube_preprocessing_->wait(build_, {}); status != 0) return status;
    if (std::string text = read_preprocessed(cube_outputs_.file, source_); text != text_.whole())
      cube_text_.emplace(build_, std::move(text));
    if (cube_text_ && !outputs_.dependency_file.empty()) {
      write_file(outputs_.dependency_file,
                 read_file(outputs_.dependency_file) + read_file(cube_outputs_.dependency_file));
    }
    return 0;
  }

  std::list<DevicePass> device_passes(ServedCores needs) {
    std::list<DevicePass> passes;
    if (!cube_text_ || needs.vector)
      passes.emplace_back(build_, compile_command(), text_, options_for({.vector = true, .cube = !cube_text_}));
    if (cube_text_) passes.emplace_back(build_, compile_command(), *cube_text_, options_for({.cube = true}));
    return passes;
  }

  int compile_with_kernels(const Arguments& compile_host, std::list<DevicePass>& passes) {
    const path host_object = build_.scratch.new_file("host.o");
    const auto host_compilation = start_host(joined(compile_host, {"-c", "-o", host_object}));
    for (DevicePass& pass : passes) pass.start();

    if (const int status = finish_host(host_compilation); status != 0) return status;
    for (DevicePass& pass : passes) {
      if (const int status = pass.wait(); status != 0) return status;
      if (build_.line.is_strict) check_kernels(build_, source_, pass.object());
      if (is_ascend_c_) note_busy_cores(pass.object(), pass.serves());
    }
    if (cube_text_) refuse_file_local_variables(passes.back().variables());
    // If kernels use a file-local variable, only one copy of the file may run, so the device's serves the host too.
    return merge(host_object, passes, passes.front().serves().vector && !passes.front().variables().file_local.empty());
  }

  /// A function's own static variables initialise themselves, so the cube's copy may keep those.
  void refuse_file_local_variables(const KernelVariables& cube) const {
    for (const std::string& variable : cube.file_local) {
      if (starts_with_one_of(variable, {"_ZZ", "_ZGVZ"})) continue;
      throw SourceError(fmt::format(
          "{}: error: cube code uses the file-local variable '{}', which it cannot share with the host because this "
          "file has separate code for cube and vector cores; make the variable constexpr, or give it external linkage",
          source_.path, demangled(variable)));
    }
  }

  int merge(const path& host_object, const std::list<DevicePass>& passes, bool first_pass_is_host) const {
    Arguments link{"ld", "-r", "-o", outputs_.file};
    if (!first_pass_is_host) link.push_back(host_object);
    for (const DevicePass& pass : passes) {
      Arguments edit = joined({"objcopy", pass.object()}, redirecting_flags());
      if (!first_pass_is_host || &pass != &passes.front()) append(edit, isolating_flags(pass.variables()));
      if (const int status = run(edit); status != 0) return status;
      link.push_back(pass.object());
    }
    return run(link);
  }

  Build& build_;
  const Source& source_;
  const Outputs& outputs_;
  Target target_;
  bool is_ascend_c_ = false;
  bool places_tiles_ = false;
  path host_errors_;
  std::string unit_;
  Preprocessed text_;
  Outputs cube_outputs_;
  std::optional<QuietRun> cube_preprocessing_;
  std::optional<Preprocessed> cube_text_;  // none if cube cores run `text_`
};

}  // namespace

int compile_kernel_file(Build& build, const Source& source, Stage stage, const Outputs& outputs) {
  const std::string& standard = build.line.cxx_standard;
  if (is_one_of(standard.substr(standard.rfind('+') + 1), {"98", "03", "0x", "11", "1y", "14"})) {
    throw UsageError(fmt::format("{} is a kernel file and needs C++17 or later, but got {}", source.path, standard));
  }
  const Compiler usual = build.compiler;
  const int status = KernelFile(build, source, outputs).compile(stage);
  build.switch_to(usual);
  return status;
}

bool holds_kernels(Build& build, const Source& source) {
  if (uses_kernel_syntax(read_file(source.path))) return true;
  const std::string preprocessed = preprocess_plainly(build, source);
  // The vendor's instructions are written in the device's language.
  const bool needs_language =
      !build.line.pto_headers.empty() && preprocessed.find("pto/pto-inst.hpp\"") != std::string::npos;
  return needs_language || uses_kernel_syntax(preprocessed) ||
         is_ascend_c(preprocessed, build.installation.include_folder() / "");
}

std::string preprocess_plainly(Build& build, const Source& source) {
  const path preprocessed = build.scratch.new_file("probe.ii");
  Arguments command = joined(build.compiler_command(source), build.preprocessor_flags());
  append(command, {"-D__global__=__global__", "-E", "-x", "c++", source.path});
  run(command, {.output = preprocessed, .errors = "/dev/null"});
  return read_preprocessed(preprocessed, source);
}

}  // namespace tilepod::toolchain
