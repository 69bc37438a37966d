// What one pipe has touched since another last waited for it, for the flags that the vendor's compilers insert.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

/// Beyond a few spans it joins the nearest, so it may hold more than was added.
class TouchedBytes {
 public:
  using Span = Region::Span;

  void add(Use use, Span span);
  bool conflicts_with(Use use, Span span) const;
  void clear();

 private:
  std::array<std::vector<Span>, 2> spans_;  // read and written
};

}  // namespace tilepod::machine
