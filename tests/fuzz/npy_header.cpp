// Any header is refused, or lies within the file and says the same when it is written again.
#include <cstdlib>
#include <stdexcept>

#include "testkit/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t bytes) {
  using namespace tilepod::testkit;
  NpyHeader header;
  Type type{};
  try {
    header = parse_npy_header({data, bytes});
    type = header.type({});
  } catch (const std::invalid_argument&) {
    return 0;
  }
  if (header.bytes > bytes) std::abort();
  if (header.shape.empty()) return 0;  // tilepod writes no scalars
  const NpyHeader again = parse_npy_header(npy_header_for(type, header.shape, header.is_fortran));
  if (again.shape != header.shape || again.is_fortran != header.is_fortran || again.type({}) != type) std::abort();
  return 0;
}
