#include "types/type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace tilepod::types {
namespace {

/// In the order of Type. Each starts with its short name, its long one and that of C++.
const std::vector<std::string>& spellings_of(Type type) {
  static const std::vector<std::vector<std::string>> kSpellings = {{"f16", "half", "half", "fp16", "float16"},
                                                                   {"bf16", "bfloat16", "bfloat16_t", "bfp16"},
                                                                   {"f32", "float", "float", "fp32", "float32"},
                                                                   {"i8", "int8", "int8_t", "s8"},
                                                                   {"i16", "int16", "int16_t", "s16"},
                                                                   {"i32", "int32", "int32_t", "s32"},
                                                                   {"f64", "double", "double", "fp64", "float64"},
                                                                   {"i64", "int64", "int64_t", "s64"}};
  return kSpellings[static_cast<int>(type)];
}

/// In lower case, with no punctuation, no library's prefix and no "_t".
std::string bare_name(const std::string& text) {
  constexpr std::size_t kLongestName = 40;
  static const std::regex kDecoration(R"(^(torch|numpy|np|acl|dt|hccl_data_type)[._]|_t$|[-_ ])");
  std::string lower = text.substr(0, kLongestName);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return std::regex_replace(lower, kDecoration, "");
}

}  // namespace

const std::string& name_of(Type type) { return spellings_of(type)[0]; }
const std::string& long_name_of(Type type) { return spellings_of(type)[1]; }
const std::string& cpp_name_of(Type type) { return spellings_of(type)[2]; }

std::vector<std::string> names_of(const Types& types) {
  std::vector<std::string> names(types.size());
  std::ranges::transform(types, names.begin(), name_of);
  return names;
}

Type type_named(const std::string& what, const std::string& given, const Types& allowed) {
  const std::string name = bare_name(given);
  for (const Type type : allowed) {
    if (std::ranges::count(spellings_of(type), name) > 0) return type;
  }
  throw std::invalid_argument(
      fmt::format("{} is '{}', but must be one of {}", what, given, fmt::join(names_of(allowed), ", ")));
}

bool looks_like_type(const std::string& text) {
  static const std::regex kType(
      R"(half|float|double|((b|t|hi|mx)?f(p|loat)?|u?int|[isu])(4|8|16|32|64)(e\dm\d\w*)?|w\d+a\d+)");
  return std::regex_match(bare_name(text), kType);
}

}  // namespace tilepod::types
