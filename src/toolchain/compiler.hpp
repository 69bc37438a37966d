// The underlying compiler, and every flag that g++ and clang spell differently.
#pragma once

#include <filesystem>
#include <map>

#include "toolchain/arguments.hpp"
#include "toolchain/process.hpp"

namespace tilepod::toolchain {

struct Frame {
  std::int64_t bytes;
  bool is_unbounded;
};

struct Compiler {
  std::filesystem::path program;
  bool is_clang = false;

  /// $TILEPOD_CXX, else g++, else clang++.
  static std::filesystem::path find();
  static Compiler identify(ScratchFolder& scratch);
  /// This one if it is a clang, else clang++. Throws UsageError, which names `file`, if there is none.
  Compiler for_ascend_c(const std::string& file) const;

  /// The user's flags, which were written for a clang, as this compiler takes them.
  Arguments translate_warnings(const Arguments& flags, ScratchFolder& scratch) const;
  Arguments translate_common(const Arguments& flags) const;

  /// For every file: enough debug information to name the line of a return address.
  Arguments base_flags() const;
  /// For kernel files, after the user's flags.
  Arguments kernel_file_flags() const;
  /// For the device's copy of a kernel file.
  Arguments device_flags() const;
  /// Further flags for that copy, if the file is in Ascend C.
  static Arguments ascend_c_flags();
  /// Skips the code that no kernel reaches, at the price of making every variable local. Empty if there is no way.
  Arguments kernels_only_flags() const;
  /// Makes every plain load and store call the runtime.
  Arguments hook_flags() const;
  /// Precompiles `headers`, which are preprocessed already.
  Arguments precompiling_flags(const std::filesystem::path& headers, const std::filesystem::path& output) const;
  /// Changes `command` or its preprocessed input `text`, so that the precompiled headers come before that text.
  void use_precompiled(const std::filesystem::path& precompiled, Arguments& command, std::string& text) const;
  /// Leaves a file beside the object, from which `read_frames` learns each function's stack frame, by symbol.
  Arguments frame_size_flags() const;
  std::map<std::string, Frame> read_frames(std::filesystem::path object) const;
};

}  // namespace tilepod::toolchain
