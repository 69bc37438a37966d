// One file of a golden folder, before it is written.
#pragma once

#include <functional>

#include "testkit/npy.hpp"

namespace tilepod::testkit {

struct PlannedFile {
  std::string name;
  Type type;
  Shape shape;
  bool is_fortran;
  std::function<double(std::int64_t)> element;  // in the file's order
  std::string same_as{};
  std::function<void()> prepare = [] {};
};

}  // namespace tilepod::testkit
