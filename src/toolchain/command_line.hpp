// A bisheng command line, sorted by the step that each flag belongs to.
#pragma once

#include <cstdint>
#include <optional>

#include "toolchain/arguments.hpp"
#include "toolchain/mpi_flavour.hpp"
#include "toolchain/target.hpp"

namespace tilepod::toolchain {

/// The last step that the command asks for, earliest first.
enum class Stage : std::uint8_t { Preprocess, CheckSyntax, Assembly, Object, Link };

enum class SourceKind : std::uint8_t {
  Kernel,
  Plain,
  Undecided,  // C++ that is a kernel file if it defines or launches a kernel
};

struct Source {
  std::string path;
  SourceKind kind;
  std::string language;    // as the underlying compiler's -x names it
  std::size_t link_index;  // its place in CommandLine::link_items

  bool is_cxx() const { return language.starts_with("c++"); }
};

/// The -M family.
struct DependencyRequest {
  Arguments flags;  // all but -MF
  std::string file;
  bool beside_compiling = false;
  bool names_target = false;
};

struct CommandLine {
  Stage stage = Stage::Link;
  std::string output;
  std::vector<Source> sources;
  Arguments link_inputs;  // objects and libraries given by path
  Arguments link_items;   // sources, link inputs and the linker's flags, in their order
  Arguments preprocessor_flags;
  Arguments include_folders;
  Arguments warning_flags;
  Arguments common_flags;  // for every step
  std::string c_standard;
  std::string cxx_standard = "-std=gnu++17";
  DependencyRequest dependencies;
  std::optional<Target> target;
  std::optional<MpiFlavour> mpi;
  std::string pto_headers;  // the vendor's folder, if they stand in for tilepod's
  bool hooks = true;
  bool is_strict = false;
  bool cleans_cache = false;
  bool keeps_cache_at_end = false;
  bool shows_all_errors = false;
  bool wants_help = false;
  std::optional<bool> synchronises;  // by --cce-auto-sync
  std::string launch_headers;        // the folder for aclrtlaunch_<kernel>.h

  /// Which parameter of a kernel, counted from the end, the macros of `ascendc_library()` make its workspace. Or 0.
  int workspace_from_end() const {
    const auto defines = [this](const char* macro) { return std::ranges::count(preprocessor_flags, macro) > 0; };
    return launch_headers.empty() || !defines("HAVE_WORKSPACE") ? 0 : defines("HAVE_TILING") ? 2 : 1;
  }
};

/// What `tilepod env --pto-headers` sets, for builds whose flags the user does not write.
inline constexpr const char* kPtoHeadersVariable = "TILEPOD_PTO_HEADERS";
/// The absolute path. Throws UsageError unless it is the `include` folder of a PTO release.
std::string checked_pto_headers(const std::string& folder);

/// Throws UsageError for a flag that tilepod does not know or cannot honour.
CommandLine parse_command_line(const Arguments& arguments);

bool has_kernel_extension(std::string_view path);
bool has_cxx_extension(std::string_view path);

}  // namespace tilepod::toolchain
