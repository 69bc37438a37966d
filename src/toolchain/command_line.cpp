#include "toolchain/command_line.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "toolchain/usage_error.hpp"
#include "toolchain/word_splitting.hpp"

namespace tilepod::toolchain {
namespace {

std::string_view extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string_view::npos && path[dot] == '.' ? path.substr(dot) : "";
}

/// Empty for the linker's inputs.
std::string language_by_extension(std::string_view path) {
  const std::string_view extension = extension_of(path);
  if (has_cxx_extension(path) || has_kernel_extension(path)) return "c++";
  if (is_one_of(extension, {".h", ".hh", ".hpp", ".hxx"})) return "c++-header";
  if (extension == ".c") return "c";
  if (extension == ".i") return "cpp-output";
  if (extension == ".ii") return "c++-cpp-output";
  if (extension == ".s") return "assembler";
  if (extension == ".S") return "assembler-with-cpp";
  return "";
}

/// `-Wl,a,b` without the items that strip source lines; empty if none is left.
std::string without_stripping(const std::string& flag) {
  std::istringstream items(flag.substr(4));
  std::string kept;
  for (std::string item; std::getline(items, item, ',');) {
    if (!is_one_of(item, {"-s", "-S", "--strip-all", "--strip-debug"})) kept += "," + item;
  }
  return kept.empty() ? "" : "-Wl" + kept;
}

class Parser {
 public:
  explicit Parser(Arguments words) : words_(std::move(words)) {}

  CommandLine parse() {
    for (; at_ < words_.size(); ++at_) {
      if (word() == "-" || !word().starts_with('-')) {
        take_input();
      } else if (!take_tilepod_flag() && !take_device_flag() && !take_stage_flag() && !take_dependency_flag() &&
                 !take_preprocessor_flag() && !take_link_flag()) {
        take_compiler_flag();
      }
    }
    if (!soc_version_.empty() || !soc_core_type_.empty())
      line_.target = Target::from_soc(soc_version_, soc_core_type_, line_.target.value_or(Target{}));
    for (Source& source : line_.sources) {
      if (source.kind == SourceKind::Undecided && (line_.target || device_language_)) source.kind = SourceKind::Kernel;
    }
    if (line_.sources.size() > 1 && line_.stage != Stage::Link && !line_.output.empty()) {
      throw UsageError(fmt::format("-o {} names one output, but there are {} source files and no link step",
                                   line_.output, line_.sources.size()));
    }
    if (const char* folder = std::getenv(kPtoHeadersVariable);
        folder != nullptr && *folder != '\0' && line_.pto_headers.empty())
      line_.pto_headers = checked_pto_headers(folder);
    if (!line_.pto_headers.empty() && line_.target && line_.target->architecture != entry::Architecture::A2A3) {
      throw UsageError(
          "--pto-headers is for the 910 only: on the 950 those headers are register code, which tilepod does not run");
    }
    return std::move(line_);
  }

 private:
  const std::string& word() const { return words_[at_]; }

  const std::string& next_word() {
    if (at_ + 1 == words_.size()) throw UsageError(fmt::format("{} needs a value after it", word()));
    return words_[++at_];
  }

  /// The value of `flag` if the current word is that flag: joined to it (by `=` if it is a long one), or the next word.
  std::optional<std::string> value_of(std::string_view flag) {
    if (word() == flag) return next_word();
    const std::string prefix = fmt::format("{}{}", flag, flag.starts_with("--") ? "=" : "");
    if (word().starts_with(prefix)) return word().substr(prefix.size());
    return std::nullopt;
  }

  void take_input() {
    Source source{word(), SourceKind::Plain, language_.empty() ? language_by_extension(word()) : language_,
                  line_.link_items.size()};
    line_.link_items.push_back(word());
    // Build systems put `-xcce` among the flags of link commands too.
    const bool is_binary = is_one_of(extension_of(word()), {".o", ".a", ".so"});
    if (word() == "-" && source.language.empty()) source.language = "c";
    if (source.language.empty() || is_binary) {
      line_.link_inputs.push_back(word());
      return;
    }
    if (is_one_of(language_, {"cce", "asc"}) || (language_.empty() && has_kernel_extension(word()))) {
      if (word() == "-")
        throw UsageError("a kernel file cannot come from standard input: it is read once for each kind of core");
      source.kind = SourceKind::Kernel;
      source.language = "c++";
    } else if (language_.empty() && has_cxx_extension(word())) {
      source.kind = SourceKind::Undecided;
    }
    line_.sources.push_back(std::move(source));
  }

  bool take_tilepod_flag() {
    if (word() == "--no-hooks") {
      line_.hooks = false;
    } else if (word() == "--strict") {
      line_.is_strict = true;
    } else if (word() == "--all-errors") {
      line_.shows_all_errors = true;
    } else if (word() == "--help" || word() == "-h") {
      line_.wants_help = true;
    } else if (const auto folder = value_of("--pto-headers")) {
      line_.pto_headers = checked_pto_headers(*folder);
    } else if (const auto headers = value_of("--launch-headers")) {
      line_.launch_headers = *headers;
    } else if (const auto flavour = value_of("--mpi")) {
      if (!is_one_of(*flavour, {"mpich", "openmpi"})) {
        throw UsageError(fmt::format("unknown MPI '{}' in --mpi; choose mpich or openmpi", *flavour));
      }
      line_.mpi = *flavour == "mpich" ? MpiFlavour::Mpich : MpiFlavour::OpenMpi;
    } else {
      return false;
    }
    return true;
  }

  bool take_device_flag() {
    if (const auto arch = value_of("--cce-aicore-arch")) {
      line_.target = Target::from_aicore_arch(*arch);
    } else if (const auto npu = value_of("--npu-arch")) {
      line_.target = Target::from_npu_arch(*npu);
    } else if (const auto soc = value_of("--cce-soc-version")) {
      soc_version_ = *soc;
    } else if (const auto chip = value_of("--npu-soc")) {
      soc_version_ = *chip;
    } else if (const auto cores = value_of("--cce-soc-core-type")) {
      soc_core_type_ = *cores;
    } else if (is_one_of(word(), {"--asc-aicore-lang", "--cce-aicore-lang"})) {
      device_language_ = true;
    } else if (word() == "-mllvm") {
      // The others only tune the device's code generator.
      const std::string& option = next_word();
      line_.cleans_cache |=
          is_one_of(option, {"-cce-aicore-dcci-insert-for-scalar", "-cce-aicore-dcci-insert-for-scalar=true"});
      line_.keeps_cache_at_end |= option == "-cce-aicore-dcci-before-kernel-end=false";
    } else if (is_one_of(word(), {"--cce-auto-sync", "--cce-auto-sync=on", "--cce-auto-sync=off"})) {
      line_.synchronises = !word().ends_with("off");
    } else if (word() == "-dc") {
      stop_after(Stage::Object);
    } else if (is_one_of(word(), {"--cce-pto-auto-enable", "--cce-enable-pto-passes"})) {
      line_.common_flags.emplace_back("-D__PTO_AUTO__");
    } else if (is_one_of(word(), {"-Xhost-start", "-Xhost-end", "-Xaicore-start", "-Xaicore-end", "--cce-fatobj-link",
                                  "--cce-pto-enable", "--cce-enable-print", "--cce-aicore-only",
                                  "--cce-enable-sanitizer", "--sanitizer", "--cce-disable-kernel-global-attr-check",
                                  "--cce-disable-vf-stack-reserved-ubuf", "-forward-options-to-host-compiler"}) ||
               starts_with_one_of(word(), {"--run-mode=", "--gcc-toolchain=", "--cce-simd-vf-fusion="})) {
      return true;  // these change nothing that a CPU build can observe
    } else if (starts_with_one_of(word(), {"--cce-", "--asc-", "--npu-"})) {
      throw UsageError(
          fmt::format("unknown device flag {}; `tilepod cc --help` lists the ones that tilepod takes", word()));
    } else {
      return false;
    }
    return true;
  }

  void stop_after(Stage stage) { line_.stage = std::min(line_.stage, stage); }

  bool take_stage_flag() {
    if (word() == "-c") {
      stop_after(Stage::Object);
    } else if (word() == "-S") {
      stop_after(Stage::Assembly);
    } else if (word() == "-fsyntax-only") {
      stop_after(Stage::CheckSyntax);
    } else if (word() == "-E") {
      stop_after(Stage::Preprocess);
    } else if (const auto output = value_of("-o")) {
      line_.output = *output;
    } else if (const auto language = value_of("-x")) {
      language_ = *language == "none" ? "" : *language;
    } else {
      return false;
    }
    return true;
  }

  bool take_dependency_flag() {
    DependencyRequest& request = line_.dependencies;
    if (is_one_of(word(), {"-M", "-MM", "-MD", "-MMD", "-MP", "-MG"})) {
      request.flags.push_back(word());
      if (word().ends_with('D')) request.beside_compiling = true;
      if (word().ends_with('M')) stop_after(Stage::Preprocess);
    } else if (const auto file = value_of("-MF")) {
      request.file = *file;
    } else if (starts_with_one_of(word(), {"-MT", "-MQ"})) {
      const std::string flag = word().substr(0, 3);
      append(request.flags, {flag, word() == flag ? next_word() : word().substr(3)});
      request.names_target = true;
    } else {
      return false;
    }
    return true;
  }

  bool take_preprocessor_flag() {
    for (const std::string flag : {"-I", "-isystem", "-iquote", "-idirafter"}) {
      if (const auto folder = value_of(flag)) {
        append(line_.preprocessor_flags, {flag, *folder});
        line_.include_folders.push_back(*folder);
        return true;
      }
    }
    for (const std::string flag : {"-D", "-U", "-include", "-imacros", "-Xpreprocessor"}) {
      if (const auto value = value_of(flag)) {
        append(line_.preprocessor_flags, {flag, *value});
        return true;
      }
    }
    if (!word().starts_with("-Wp,") && !is_one_of(word(), {"-H", "-nostdinc", "-nostdinc++"})) return false;
    line_.preprocessor_flags.push_back(word());
    return true;
  }

  bool take_link_flag() {
    Arguments& items = line_.link_items;
    if (const auto library = value_of("-l")) {
      items.push_back("-l" + *library);
    } else if (const auto folder = value_of("-L")) {
      items.push_back("-L" + *folder);
    } else if (word().starts_with("-Wl,")) {
      if (std::string kept = without_stripping(word()); !kept.empty()) items.push_back(std::move(kept));
    } else if (is_one_of(word(), {"-Xlinker", "-z", "-u", "-T", "-e"})) {
      items.push_back(word());
      items.push_back(next_word());
    } else if (is_one_of(word(), {"-static", "-static-pie"})) {
      throw UsageError(fmt::format("{} is not supported: tilepod's runtime is a shared library", word()));
    } else if (is_one_of(word(), {"-shared", "--shared", "-rdynamic", "-pie", "-no-pie", "-r", "-nostdlib"}) ||
               starts_with_one_of(word(), {"-static-lib", "-fuse-ld="})) {
      items.push_back(word());
    } else {
      return false;
    }
    return true;
  }

  void take_compiler_flag() {
    // Reports name source lines, so nothing may take them out of the program.
    if (is_one_of(word(), {"-s", "-g0", "-ggdb0", "-gsplit-dwarf"})) return;
    if (word().starts_with("-fsanitize=")) note_sanitizers();
    if (starts_with_one_of(word(), {"-std=", "--std="})) {
      (word().find("++") != std::string::npos ? line_.cxx_standard : line_.c_standard) = word();
    } else if (word().starts_with("-W") && !word().starts_with("-Wa,")) {
      line_.warning_flags.push_back(word());
    } else {
      line_.common_flags.push_back(word());
      if (is_one_of(word(), {"--param", "-Xassembler", "-Xclang", "-target", "--sysroot", "-isysroot", "-B"})) {
        line_.common_flags.push_back(next_word());
      }
    }
  }

  void note_sanitizers() {
    if (word().find("thread") != std::string::npos) {
      throw UsageError(
          fmt::format("{} is not supported: tilepod supplies those hooks itself; `tilepod check` finds races", word()));
    }
    if (word().find("address") != std::string::npos || word().find("leak") != std::string::npos) line_.hooks = false;
  }

  Arguments words_;
  std::size_t at_ = 0;
  std::string language_;
  std::string soc_version_;
  std::string soc_core_type_;
  bool device_language_ = false;
  CommandLine line_;
};

}  // namespace

std::string checked_pto_headers(const std::string& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::path(folder) / "pto/pto-inst.hpp", ignored)) {
    throw UsageError(
        fmt::format("'{}' has no pto/pto-inst.hpp; --pto-headers takes the include folder of pto-isa", folder));
  }
  return std::filesystem::canonical(folder);
}

CommandLine parse_command_line(const Arguments& arguments) { return Parser(expand_response_files(arguments)).parse(); }

bool has_kernel_extension(std::string_view path) { return is_one_of(extension_of(path), {".asc", ".cce"}); }

bool has_cxx_extension(std::string_view path) {
  return is_one_of(extension_of(path), {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"});
}

}  // namespace tilepod::toolchain
