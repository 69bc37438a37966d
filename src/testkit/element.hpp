// The element types of golden data, as doubles. It shares no code with the instructions, whose results it judges.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "types/type.hpp"

namespace tilepod::testkit {

using types::Type;

struct TypeFacts {
  int bytes;
  int fraction_bits;  // 0 for an integer
  double largest;
  double least_normal;

  bool is_integer() const { return fraction_bits == 0; }
};

const TypeFacts& facts_of(Type type);

/// To one of the chip's types: to the nearest, and ties to even. Integers wrap, as their sums do on the chip.
double rounded(Type type, double value);

/// Both are little-endian. `decode` throws std::invalid_argument for an integer that a double cannot hold.
void encode(Type type, std::span<const double> values, char* bytes);
void decode(Type type, const char* bytes, std::span<double> values);

}  // namespace tilepod::testkit
