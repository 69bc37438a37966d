// One compilation of a kernel file for the device. It runs beside the host's.
#pragma once

#include <optional>

#include "toolchain/build.hpp"
#include "toolchain/device_object.hpp"
#include "toolchain/rewriter.hpp"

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
  /// `compiler` holds all flags but the device's own. `preprocessed` must outlive the pass.
  DevicePass(Build& build, Arguments compiler, std::string_view preprocessed, RewriteOptions options);

  /// Returns the compiler's status. After success, the other members have their results.
  int wait();

  const std::filesystem::path& object() const { return object_; }
  ServedCores serves() const { return options_.serves; }
  const KernelVariables& variables() const { return variables_; }

 private:
  void start(const Arguments& extra_flags);

  Build& build_;
  Arguments compiler_;
  std::string_view preprocessed_;
  RewriteOptions options_;
  std::filesystem::path object_;
  std::optional<QuietRun> compilation_;
  KernelVariables variables_;
};

/// `compiler` with the flags for device code.
Arguments with_device_flags(const Build& build, Arguments compiler);

/// Writes rewritten text to a file that the compiler will not preprocess again.
std::filesystem::path write_rewritten(Build& build, std::string_view text);

}  // namespace tilepod::toolchain
