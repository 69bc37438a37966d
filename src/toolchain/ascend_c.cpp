#include "toolchain/ascend_c.hpp"

#include <unordered_set>

#include "toolchain/arguments.hpp"
#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

bool looks_like_ascend_c(std::string_view source) {
  const auto has = [source](std::string_view word) { return source.find(word) != std::string_view::npos; };
  return !has("pto") && (has("LocalTensor") || has("SetGlobalBuffer") || has("\"catlass/"));
}

bool is_ascend_c(std::string_view preprocessed, const std::string& own_headers) {
  if (preprocessed.find("kernel_operator.h\"") == std::string_view::npos) return false;
  const SourceEditor source(preprocessed);
  std::unordered_set<std::string_view> borrowed;
  std::vector<TokenRange> others{{0, source.size()}};
  for (const TokenRange own : source.tokens_below({own_headers})) {
    others.back().end = own.begin;
    others.push_back({own.end, source.size()});
  }
  for (const TokenRange own : source.tokens_below({own_headers + "ascend_c/borrowed.hpp"})) {
    for (std::size_t at = own.begin; at < own.end; ++at) borrowed.insert(source[at]);
  }
  const bool has_pto = preprocessed.find("/pto/") != std::string_view::npos;
  const bool has_shmem = preprocessed.find(own_headers + "shmem.h\"") != std::string_view::npos;
  const auto needs_the_whole = [&](std::size_t at) {
    if (source[at] == "AscendC" && source[at + 1] == "::") return !borrowed.contains(source[at + 2]);
    if (source[at] == "AscendC") return !has_pto;
    if (source[at] == "__global__") return has_shmem && !has_pto;
    if (source[at] == "TPipe") return !has_pto || source[at + 1] != "<";  // PTO's is a template
    return is_one_of(source[at], {"LocalTensor", "SetGlobalBuffer", "HardEvent", "g_coreType", "__BLOCK_LOCAL__",
                                  "KERNEL_TASK_TYPE_DEFAULT", "GET_TILING_DATA"});
  };
  for (const TokenRange range : others) {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (needs_the_whole(at)) return true;
    }
  }
  return false;
}

}  // namespace tilepod::toolchain
