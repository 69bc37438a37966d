#include "toolchain/refusals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "toolchain/arguments.hpp"
#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {
namespace {

constexpr std::array<std::string_view, 8> kRegisterWords = {"__simd_vf__",   "__simt_vf__", "__simt_callee__",
                                                            "__VEC_SCOPE__", "asc_vf_call", "async_invoke",
                                                            "RegTensor",     "MaskReg"};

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
      std::ranges::find(kRegisterWords, word) != kRegisterWords.end())
    return "the 950's register API and SIMT code; use the instructions on tiles or the calls on LocalTensor";
  if (is_one_of(word, {"SetAippFunctions", "LoadImageToLocal", "AippParams", "LoadImageToLocalParams"}))
    return "image preprocessing (AIPP)";
  return nullptr;
}

}  // namespace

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
