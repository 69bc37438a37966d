// The header of NumPy's .npy files.
#pragma once

#include <optional>
#include <string_view>

#include "testkit/element.hpp"

namespace tilepod::testkit {

using Shape = std::vector<std::int64_t>;

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::size_t kMostNpyHeaderBytes = 1 << 16;
inline constexpr std::int64_t kMostElements = std::int64_t{1} << 48;

struct NpyHeader {
  std::string description;  // of the type, such as "<f4"
  Shape shape;
  bool is_fortran = false;
  std::size_t bytes = 0;

  bool is_big_endian() const { return description.starts_with('>'); }
  /// NumPy has no bfloat16, so `wanted` may ask for it from any 16 bits. Throws std::invalid_argument.
  Type type(std::optional<Type> wanted) const;
};

/// From the file's first bytes. Throws std::invalid_argument.
NpyHeader parse_npy_header(std::string_view start);
std::string npy_header_for(Type type, const Shape& shape, bool is_fortran);

/// Throws std::invalid_argument beyond kMostElements.
std::int64_t elements_in(const Shape& shape);

}  // namespace tilepod::testkit
