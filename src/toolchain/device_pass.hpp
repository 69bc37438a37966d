// One compilation of a kernel file for the device. It runs beside the host's.
#pragma once

#include <optional>

#include "toolchain/compiler_input.hpp"
#include "toolchain/device_object.hpp"

namespace tilepod::toolchain {

/// A compiler run whose diagnostics would repeat the host's, and so are shown only if it fails and is waited for.
class QuietRun {
 public:
  QuietRun(const Arguments& command, ScratchFolder& scratch);
  int wait(const Build& build, std::string_view preprocessed);

 private:
  std::filesystem::path errors_;
  Process process_;
};

class DevicePass {
 public:
  /// `compiler` holds all flags but the device's own. `text` must outlive the pass.
  DevicePass(Build& build, Arguments compiler, const Preprocessed& text, RewriteOptions options);

  void start();
  /// Returns the compiler's status. After success, the other members have their results.
  int wait();

  const std::filesystem::path& object() const { return object_; }
  ServedCores serves() const { return options_.serves; }
  const KernelVariables& variables() const { return variables_; }

 private:
  Build& build_;
  Arguments compiler_;
  const Preprocessed& text_;
  RewriteOptions options_;
  std::filesystem::path object_;
  std::optional<CompilerInput> input_;
  std::optional<QuietRun> compilation_;
  KernelVariables variables_;
};

/// `compiler` with the flags for device code.
Arguments with_device_flags(const Build& build, Arguments compiler);

}  // namespace tilepod::toolchain
