#include "toolchain/ascend_c.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "toolchain/arguments.hpp"
#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {
namespace {

/// Null for any other word.
const char* refused_part_at(const SourceEditor& source, std::size_t at) {
  const std::string_view word = source[at];
  const bool is_scope = source[at + 1] == "::";
  if (is_one_of(word, {"REGIST_MATMUL_OBJ", "TCubeTiling", "MatmulType", "MatmulImpl", "CubeResGroupHandle"}) ||
      (is_scope && is_one_of(word, {"matmul", "matmul_tiling"})) || (word == "Matmul" && source[at + 1] == "<"))
    return "the Matmul object; use LoadData, Mmad and Fixpipe, or CATLASS";
  if (starts_with_one_of(word,
                         {"GET_TILING_DATA", "REGISTER_TILING", "TILING_KEY_", "COPY_TILING_WITH", "ASCENDC_TPL_"}))
    return "operator projects with generated tiling code; pass the tiling struct to the kernel yourself";
  if ((is_scope && is_one_of(word, {"Reg", "MicroAPI"})) ||
      is_one_of(word, {"__simd_vf__", "__simt_vf__", "__VEC_SCOPE__", "asc_vf_call", "RegTensor"}))
    return "the 950's register API; use the calls on LocalTensor";
  if (is_one_of(word, {"SetAippFunctions", "LoadImageToLocal", "AippParams", "LoadImageToLocalParams"}))
    return "image preprocessing (AIPP)";
  return nullptr;
}

}  // namespace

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
  const auto needs_the_whole = [&](std::size_t at) {
    if (source[at] == "AscendC" && source[at + 1] == "::") return !borrowed.contains(source[at + 2]);
    if (source[at] == "AscendC") return !has_pto;
    return is_one_of(source[at], {"LocalTensor", "SetGlobalBuffer", "TPipe", "HardEvent", "g_coreType",
                                  "__BLOCK_LOCAL__", "KERNEL_TASK_TYPE_DEFAULT", "GET_TILING_DATA"});
  };
  for (const TokenRange range : others) {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (needs_the_whole(at)) return true;
    }
  }
  return false;
}

std::string refusal_behind(std::string_view errors, std::string_view preprocessed) {
  const SourceEditor source(preprocessed);
  for (std::size_t at = 0; at < source.size(); ++at) {
    const char* part = refused_part_at(source, at);
    if (part == nullptr || errors.find(source.place_of(at) + ":") == std::string_view::npos) continue;
    return fmt::format("{}: error: {}: tilepod does not support {}\n", source.place_of(at), source[at], part);
  }
  return {};
}

}  // namespace tilepod::toolchain
