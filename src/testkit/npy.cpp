#include "testkit/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

namespace tilepod::testkit {
namespace {

/// In the order of Type. The package ml_dtypes saves bfloat16 as two untyped bytes.
constexpr std::array<std::string_view, 8> kDescriptions = {"f2", "V2", "f4", "i1", "i2", "i4", "f8", "i8"};

[[noreturn]] void refuse_header(std::string_view cause) {
  throw std::invalid_argument(fmt::format("its .npy header {}", cause));
}

std::string_view without_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// From the value of a key of the Python dictionary to the header's end.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) refuse_header(fmt::format("has no '{}'", key));
  return without_spaces(dictionary.substr(colon + 1));
}

Shape shape_in(std::string_view tuple) {
  constexpr std::size_t kMostAxes = 64;
  if (!tuple.starts_with('(')) refuse_header("has a shape that is no tuple");
  Shape shape;
  for (tuple = without_spaces(tuple.substr(1)); !tuple.starts_with(')');) {
    const auto [end, error] = std::from_chars(tuple.begin(), tuple.end(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0 || shape.size() > kMostAxes) refuse_header("has a bad shape");
    tuple = without_spaces({end, tuple.end()});
    if (tuple.starts_with(',')) tuple = without_spaces(tuple.substr(1));
  }
  return shape;
}

}  // namespace

Type NpyHeader::type(std::optional<Type> wanted) const {
  const std::string_view code = std::string_view(description).substr(std::min<std::size_t>(description.size(), 1));
  if (wanted == Type::Bf16 && (code == "u2" || code == "i2")) return Type::Bf16;
  const auto* found = std::ranges::find(kDescriptions, code);
  if (found != kDescriptions.end()) return static_cast<Type>(found - kDescriptions.begin());
  throw std::invalid_argument(fmt::format("its type '{}' is unknown; the types are {}, so {}", description,
                                          fmt::join(names_of(types::kAllTypes), ", "),
                                          code == "u2" ? "give --dtype bf16 if it holds that" : "save it with astype"));
}

NpyHeader parse_npy_header(std::string_view start) {
  constexpr std::size_t kVersionAt = kNpyMagic.size();
  if (start.size() < kVersionAt + 6) refuse_header("is cut short");
  const int version = static_cast<unsigned char>(start[kVersionAt]);
  if (version < 1 || version > 3) refuse_header(fmt::format("has version {}, and only 1 to 3 are known", version));
  const std::size_t first = kVersionAt + 2 + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = first; at-- > kVersionAt + 2;) length = length << 8 | static_cast<unsigned char>(start[at]);
  if (length > start.size() - first) refuse_header(fmt::format("of {} bytes is cut short, or too long", length));

  const std::string_view dictionary = start.substr(first, length);
  const std::string_view description = value_of(dictionary, "descr");
  if (!description.starts_with('\'') && !description.starts_with('"')) refuse_header("describes records, not numbers");
  const std::string_view order = value_of(dictionary, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_header("has a bad fortran_order");
  NpyHeader header{
      std::string(description.substr(1, std::min<std::size_t>(description.find(description[0], 1) - 1, 32))),
      shape_in(value_of(dictionary, "shape")), order.starts_with("True"), first + length};
  elements_in(header.shape);
  return header;
}

std::string npy_header_for(Type type, const Shape& shape, bool is_fortran) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBeforeDictionary = kNpyMagic.size() + 4;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({},), }}", type == Type::I8 ? '|' : '<',
                  kDescriptions[static_cast<int>(type)], is_fortran ? "True" : "False", fmt::join(shape, ", "));
  dictionary.append(kAlignment - 1 - (kBeforeDictionary + dictionary.size()) % kAlignment, ' ').push_back('\n');
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(dictionary.size()) + '\0' + dictionary;
}

std::int64_t elements_in(const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent > kMostElements / count) {
      throw std::invalid_argument(fmt::format("the shape {} has over 2^48 elements", fmt::join(shape, "x")));
    }
    count *= extent;
  }
  return count;
}

}  // namespace tilepod::testkit
