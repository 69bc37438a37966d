// An array in a raw or .npy file, read a part at a time.
#pragma once

#include <filesystem>
#include <fstream>

#include "testkit/npy.hpp"

namespace tilepod::testkit {

/// A range along each axis.
struct Fractal {
  Shape first;
  Shape extents;
};

/// Steps `index` through `extents`, the last axis fastest. False once it is back at zeros.
inline bool advance(Shape& index, const Shape& extents) {
  for (std::size_t axis = index.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < extents[axis]) return true;
  }
  return false;
}

/// Failures throw std::invalid_argument, with the path.
class ArrayFile {
 public:
  explicit ArrayFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const std::optional<NpyHeader>& header() const { return header_; }
  bool is_fortran() const { return header_ && header_->is_fortran && header_->shape.size() > 1; }

  /// Call it before all that follows. A raw file needs `wanted`, and a .npy file keeps its own type.
  void settle_type(std::optional<Type> wanted);
  Type type() const { return type_; }
  std::int64_t count() const { return data_bytes_ / facts_of(type_).bytes; }

  /// In the file's own order.
  void read(std::int64_t first, std::span<double> values);
  /// In row-major order, whatever the file's.
  void read(const Shape& shape, const Fractal& fractal, std::vector<double>& values);

 private:
  [[noreturn]] void refuse(std::string_view cause) const;

  std::filesystem::path path_;
  std::ifstream stream_;
  std::optional<NpyHeader> header_;
  std::int64_t data_bytes_ = 0;
  Type type_{};
  std::string bytes_;
};

}  // namespace tilepod::testkit
