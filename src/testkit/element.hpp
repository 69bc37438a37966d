// The element types of golden data, as doubles. It shares no code with the instructions, whose results it judges.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tilepod::testkit {

enum class Type : std::uint8_t { F16, Bf16, F32, I8, I16, I32 };

inline const std::vector<std::string> kTypeNames = {"f16", "bf16", "f32", "i8", "i16", "i32"};

struct TypeFacts {
  int bytes;
  int fraction_bits;  // 0 for an integer
  double largest;
  double least_normal;

  bool is_integer() const { return fraction_bits == 0; }
};

const TypeFacts& facts_of(Type type);
inline const std::string& name_of(Type type) { return kTypeNames[static_cast<int>(type)]; }

/// To the nearest, and ties to even. Integers wrap, as their sums do on the chip.
double rounded(Type type, double value);

/// Both are little-endian.
void encode(Type type, std::span<const double> values, char* bytes);
void decode(Type type, const char* bytes, std::span<double> values);

}  // namespace tilepod::testkit
