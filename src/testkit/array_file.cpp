#include "testkit/array_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tilepod::testkit {
namespace {

/// Of a row-major array.
Shape strides_of(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies());
  return strides;
}

std::int64_t offset_of(const Shape& index, const Shape& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

}  // namespace

ArrayFile::ArrayFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  data_bytes_ = static_cast<std::int64_t>(file_size(path_, error));
  if (error) refuse(error.message());
  stream_.open(path_, std::ios::binary);
  std::string start(std::min<std::size_t>(data_bytes_, kMostNpyHeaderBytes), '\0');
  if (!stream_.read(start.data(), std::ssize(start))) refuse(std::strerror(errno));
  if (!start.starts_with(kNpyMagic)) {
    if (path_.extension() == ".npy" || path_.extension() == ".npz") refuse("it does not start as a .npy file does");
    return;
  }
  try {
    header_ = parse_npy_header(start);
  } catch (const std::invalid_argument& cause) {
    refuse(cause.what());
  }
  data_bytes_ -= static_cast<std::int64_t>(header_->bytes);
}

void ArrayFile::refuse(std::string_view cause) const {
  throw std::invalid_argument(fmt::format("{}: {}", path_.string(), cause));
}

void ArrayFile::settle_type(std::optional<Type> wanted) {
  if (!header_ && !wanted)
    refuse(fmt::format("its type is unknown; give --dtype, one of {}", fmt::join(names_of(types::kAllTypes), ", ")));
  try {
    type_ = header_ ? header_->type(wanted) : *wanted;
  } catch (const std::invalid_argument& cause) {
    refuse(cause.what());
  }
  const int size = facts_of(type_).bytes;
  if (header_ && data_bytes_ != size * elements_in(header_->shape)) {
    refuse(fmt::format("its shape {} needs {} bytes of {}, but it has {}", fmt::join(header_->shape, "x"),
                       size * elements_in(header_->shape), name_of(type_), data_bytes_));
  }
  if (data_bytes_ % size != 0) {
    refuse(fmt::format("its {} bytes are no whole number of {} elements", data_bytes_, name_of(type_)));
  }
}

void ArrayFile::read(std::int64_t first, std::span<double> values) {
  const int size = facts_of(type_).bytes;
  bytes_.resize(values.size() * size);
  stream_.seekg(static_cast<std::streamoff>(header_ ? header_->bytes : 0) + first * size);
  if (!stream_.read(bytes_.data(), std::ssize(bytes_)))
    refuse(fmt::format("element {} and those after it cannot be read", first));
  for (auto at = bytes_.begin(); header_ && header_->is_big_endian() && at != bytes_.end(); at += size)
    std::reverse(at, at + size);
  try {
    decode(type_, bytes_.data(), values);
  } catch (const std::invalid_argument& cause) {
    refuse(cause.what());
  }
}

void ArrayFile::read(const Shape& shape, const Fractal& fractal, std::vector<double>& values) {
  // A Fortran file is a row-major one with its axes reversed.
  const auto in_file = [this](Shape axes) { return is_fortran() ? Shape(axes.rbegin(), axes.rend()) : axes; };
  const Shape stored = in_file(shape);
  const Shape extents = in_file(fractal.extents);
  const Shape strides = strides_of(stored);
  values.resize(elements_in(extents));
  std::vector<double> unordered(is_fortran() ? values.size() : 0);

  std::size_t run_axis = stored.size() - 1;
  while (run_axis > 0 && extents[run_axis] == stored[run_axis]) --run_axis;
  const std::int64_t run = extents[run_axis] * strides[run_axis];
  const std::int64_t origin = offset_of(in_file(fractal.first), strides);
  double* next = is_fortran() ? unordered.data() : values.data();
  Shape index(run_axis);
  do {
    read(origin + offset_of(index, strides), {next, next + run});
    next += run;
  } while (advance(index, extents));

  const Shape places = in_file(strides_of(fractal.extents));
  index.assign(stored.size() - 1, 0);
  for (auto value = unordered.begin(); value != unordered.end(); advance(index, extents)) {
    const std::int64_t first = offset_of(index, places);
    for (std::int64_t step = 0; step < extents.back(); ++step) values[first + step * places.back()] = *value++;
  }
}

}  // namespace tilepod::testkit
