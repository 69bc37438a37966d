// Any text is rewritten or refused with a line.
#include "toolchain/rewriter.hpp"
#include "toolchain/source_editor.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t bytes) {
  using namespace tilepod::toolchain;
  const std::string_view text(data, bytes);
  RewriteOptions options;
  options.serves = {true, true};
  options.hides_main = true;
  options.own_headers = "/own/";
  try {
    rewrite(text, options);
  } catch (const SourceError&) {
    return 0;
  }
  return 0;
}
