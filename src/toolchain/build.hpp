// One run of the driver: what was asked, and the compiler commands that all of its steps start from.
#pragma once

#include "toolchain/command_line.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/header_cache.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/process.hpp"

namespace tilepod::toolchain {

struct Build {
  Build(Installation installed, CommandLine parsed);

  void switch_to(Compiler other);

  /// The compiler with the flags that every step takes.
  Arguments base_command() const;
  /// The same with the language standard and the warnings, for `source`.
  Arguments compiler_command(const Source& source) const;
  /// The user's macros and folders, behind tilepod's headers.
  Arguments preprocessor_flags() const;

  Installation installation;
  CommandLine line;
  ScratchFolder scratch;
  Compiler compiler;
  Arguments warning_flags;
  HeaderCache header_cache;
  std::string warnings;  // tilepod's own, as they were printed
};

/// Where one source's results go. An empty path means the compiler's default, or no such result.
struct Outputs {
  std::string file;
  std::string dependency_file;
  Arguments dependency_flags;  // all but -MF
};

/// The flags that make the preprocessor write `outputs.dependency_file`.
Arguments dependency_flags(const Outputs& outputs);

}  // namespace tilepod::toolchain
