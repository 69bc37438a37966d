// What the compiler is given of a kernel file. Most of a small file's text is that of the system's and tilepod's
// headers, so the cache keeps those precompiled.
#pragma once

#include <optional>

#include "toolchain/build.hpp"
#include "toolchain/rewriter.hpp"

namespace tilepod::toolchain {

/// A preprocessed kernel file, split into the headers that can be precompiled and the rest.
class Preprocessed {
 public:
  Preprocessed() = default;
  Preprocessed(const Build& build, std::string text);

  const std::string& whole() const { return whole_; }
  /// The system's and tilepod's headers before the user's first line of code. Empty if the build precompiles none.
  const std::string& headers() const { return headers_; }
  const std::string& rest() const { return headers_.empty() ? whole_ : rest_; }

 private:
  std::string whole_;
  std::string headers_;
  std::string rest_;
};

/// For one compiler command. It starts to precompile the headers at once, if the cache lacks them.
class CompilerInput {
 public:
  /// `text` must outlive it.
  CompilerInput(Build& build, Arguments compiler, const Preprocessed& text, RewriteOptions options);

  /// The command with its input, to which `appendix` is added.
  Arguments command(std::string_view appendix = {});

 private:
  Build& build_;
  Arguments compiler_;
  const Preprocessed& text_;
  RewriteOptions options_;
  std::filesystem::path precompiled_;
  std::optional<ScratchFolder> drafts_;
  std::optional<Process> precompilation_;
};

/// Writes rewritten text to a file that the compiler will not preprocess again.
std::filesystem::path write_rewritten(Build& build, std::string_view text);

}  // namespace tilepod::toolchain
