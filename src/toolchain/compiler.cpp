#include "toolchain/compiler.hpp"

#include <fmt/core.h>

#include <sstream>

#include "toolchain/files.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

std::string output_of(const Arguments& command, ScratchFolder& scratch) {
  const std::filesystem::path output = scratch.new_file("output");
  if (const int status = run(command, {.output = output}); status != 0) {
    throw UsageError(
        fmt::format("'{} {}' failed with status {}; tilepod needs g++ or clang++", command[0], command[1], status));
  }
  return read_file(output);
}

std::string gcc_spelling(const std::string& warning) {
  if (warning == "-Wno-unknown-attributes") return "-Wno-attributes";
  if (warning == "-Wno-c++11-narrowing") return "-Wno-narrowing";
  return warning;
}

/// `-Wfoo` for -Wfoo, -Wno-foo, -Werror=foo and -Wno-error=foo; `-Wfoo=` if it has a value.
std::string warning_switched_by(std::string_view flag) {
  flag.remove_prefix(2);
  if (flag.starts_with("no-")) flag.remove_prefix(3);
  if (flag.starts_with("error=")) flag.remove_prefix(6);
  const std::size_t equals = flag.find('=');
  return fmt::format("-W{}", equals == std::string_view::npos ? flag : flag.substr(0, equals + 1));
}

}  // namespace

std::filesystem::path Compiler::find() {
  if (const char* chosen = std::getenv("TILEPOD_CXX"); chosen != nullptr && *chosen != '\0') {
    const auto program = find_program(chosen);
    if (!program) throw UsageError(fmt::format("TILEPOD_CXX is '{}', which is not a program", chosen));
    if (Installation::of_this_program().owns(*program)) {
      throw UsageError(fmt::format("TILEPOD_CXX is '{}', which is tilepod itself; name g++ or clang++", chosen));
    }
    return *program;
  }
  for (const char* name : {"g++", "clang++"}) {
    if (const auto program = find_program(name)) return *program;
  }
  throw UsageError("no C++ compiler: install the package g++, or name a compiler in TILEPOD_CXX");
}

Compiler Compiler::identify(ScratchFolder& scratch) {
  const std::filesystem::path program = find();
  const std::string name = program.filename();
  if (name.starts_with("clang++")) return {program, true};
  if (name.starts_with("g++")) return {program, false};
  return {program, output_of({program, "--version"}, scratch).find("clang") != std::string::npos};
}

Compiler Compiler::for_ascend_c(const std::string& file) const {
  if (is_clang) return *this;
  if (const auto clang = find_program("clang++")) return {*clang, true};
  throw UsageError(fmt::format(
      "{} is in Ascend C, which needs clang: install the package clang, or name a clang++ in TILEPOD_CXX", file));
}

Arguments Compiler::translate_warnings(const Arguments& flags, ScratchFolder& scratch) const {
  if (flags.empty()) return {};
  if (is_clang) return joined({"-Wno-unknown-warning-option"}, flags);
  const std::string known = "\n" + output_of({program, "--completion=-W"}, scratch);
  Arguments translated;
  for (const std::string& flag : flags) {
    const std::string spelled = gcc_spelling(flag);
    const std::string warning = warning_switched_by(spelled);
    if (known.find("\n" + warning + (warning.ends_with('=') ? "" : "\n")) != std::string::npos)
      translated.push_back(spelled);
  }
  return translated;
}

Arguments Compiler::translate_common(const Arguments& flags) const {
  if (is_clang) return flags;
  Arguments translated;
  for (const std::string& flag : flags) {
    if (flag == "-fcolor-diagnostics") {
      translated.emplace_back("-fdiagnostics-color");
    } else if (flag == "-gline-tables-only") {
      translated.emplace_back("-g1");
    } else if (flag.starts_with("-ferror-limit=")) {
      translated.push_back("-fmax-errors" + flag.substr(flag.find('=')));
    } else if (flag.starts_with("-fconstexpr-steps=")) {
      translated.push_back("-fconstexpr-ops-limit" + flag.substr(flag.find('=')));
    } else if (!starts_with_one_of(flag, {"-Qunused-arguments", "-fno-color-diagnostics", "-fno-limit-debug-info",
                                          "-fstandalone-debug", "-fbracket-depth=", "-fmacro-backtrace-limit="})) {
      translated.push_back(flag);
    }
  }
  return translated;
}

Arguments Compiler::base_flags() const {
  // libdw finds an address's unit through .debug_aranges, which clang leaves out unless asked.
  if (is_clang) return {"-g1", "-gdwarf-aranges", "-Qunused-arguments"};
  return {"-g1"};
}

Arguments Compiler::kernel_file_flags() const {
  // Tiles alias on purpose; fiber stacks have one guard page; and a return address must belong to one source line.
  Arguments flags{"-fno-strict-aliasing", "-fstack-clash-protection", "-fno-optimize-sibling-calls", "-fno-lto",
                  "-pipe"};
  if (is_clang) {
    append(flags, {"-mllvm", "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false", "-mllvm",
                   "-simplifycfg-hoist-common=false"});
    flags.emplace_back("-Wno-c++20-extensions");  // kernels find Ascend C's templates by their arguments
    // clang keeps these quiet inside macros, and the text that it gets has none left.
    append(flags, {"-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-constant-logical-operand",
                   "-Wno-unused-value", "-Wno-tautological-compare", "-Wno-extra-semi-stmt",
                   "-Wno-unknown-warning-option", "-Wno-gnu-line-marker"});
  } else {
    append(flags, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"});
    // Unique symbols would tie together kernels of one name in libraries that were loaded apart.
    flags.emplace_back("-fno-gnu-unique");
    // The device compiler knows `#pragma unroll`, and `// fall through` comments are gone by now.
    append(flags, {"-Wno-unknown-pragmas", "-Wno-implicit-fallthrough", "-Wno-tautological-compare"});
  }
  return flags;
}

Arguments Compiler::device_flags() const {
  Arguments flags{"-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset",
                  "-fno-builtin-printf", "-ffunction-sections",  "-fdata-sections"};
  // Variables must be reached through their own symbols, so that the host's can take their place.
  if (!is_clang) flags.emplace_back("-fno-section-anchors");
  return flags;
}

// CATLASS passes event ids that it has never set, which the vendor's compiler is free to take for 0.
Arguments Compiler::ascend_c_flags() { return {"-Xclang", "-ftrivial-auto-var-init=zero"}; }

Arguments Compiler::kernels_only_flags() const {
  if (is_clang) return {};
  // The second flag stops g++ from taking a variable for a constant once the host code that writes it is gone.
  return {"-fwhole-program", "-fno-ipa-reference-addressable"};
}

Arguments Compiler::hook_flags() const {
  if (is_clang) {
    return {"-fsanitize=thread",
            "-fsanitize-coverage=bb,no-prune,trace-pc",
            "-fno-plt",
            "-fno-sanitize-thread-func-entry-exit",
            "-mllvm",
            "-tsan-distinguish-volatile",
            "-mllvm",
            "-tsan-instrument-read-before-write"};
  }
  return {"-fsanitize=thread",
          "-fsanitize-coverage=trace-pc",
          "-fno-plt",
          "--param=tsan-distinguish-volatile=1",
          "--param=tsan-instrument-func-entry-exit=0",
          "-Wno-tsan"};
}

Arguments Compiler::precompiling_flags(const std::filesystem::path& headers,
                                       const std::filesystem::path& output) const {
  if (!is_clang) return {"-fpreprocessed", "-xc++-header", headers, "-o", output};
  return {"-fpch-instantiate-templates",
          "-Xclang",
          "-emit-pch",
          "-Xclang",
          "-fmodules-embed-all-files",
          "-c",
          headers,
          "-o",
          output};
}

void Compiler::use_precompiled(const std::filesystem::path& precompiled, Arguments& command, std::string& text) const {
  // clang must not look for the text that was precompiled, which is gone.
  if (is_clang)
    return append(command, {"-Xclang", "-fno-validate-pch", "-Xclang", "-include-pch", "-Xclang", precompiled});
  // The lines before this one name the source and the working folder.
  text.insert(text.find("\n# 0 \"<built-in>\"") + 1,
              fmt::format("#pragma GCC pch_preprocess \"{}\"\n", precompiled.string()));
}

Arguments Compiler::frame_size_flags() const { return {is_clang ? "-fstack-usage" : "-fcallgraph-info=su"}; }

std::map<std::string, Frame> Compiler::read_frames(std::filesystem::path object) const {
  // clang: FILE:LINE:SYMBOL <tab> BYTES <tab> KIND
  // g++:   node: { title: "[FILE:]SYMBOL" label: "...\nBYTES bytes (KIND)" }
  std::map<std::string, Frame> frames;
  object.replace_extension(is_clang ? ".su" : ".ci");
  std::istringstream lines(exists(object) ? read_file(object) : "");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t size_end = is_clang ? line.rfind('\t') : line.rfind(" bytes (");
    if (size_end == std::string::npos) continue;
    const std::size_t size_start = line.find_last_not_of("0123456789", size_end - 1) + 1;
    const std::size_t name_end = is_clang ? size_start - 1 : line.find("\" label");
    const std::size_t name_start = line.find_last_of(":\"", name_end - 1) + 1;
    const std::string kind = line.substr(size_end);
    frames[line.substr(name_start, name_end - name_start)] = {
        std::stoll(line.substr(size_start)),
        kind.find("dynamic") != std::string::npos && kind.find("bounded") == std::string::npos};
  }
  return frames;
}

}  // namespace tilepod::toolchain
