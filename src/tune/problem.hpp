// What the tuner is asked, and what it answers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chip/chip.hpp"
#include "tilepod/ops/gemm/schedule.hpp"
#include "types/type.hpp"

namespace tilepod::tune {

using ops::GemmConfig;
using ops::GemmFamily;
using ops::GemmPolicy;
using ops::MatrixLayout;
using types::Type;

// Each in the order of its enumeration.
inline const std::vector<std::string> kLayoutNames = {"row", "col", "nz"};
inline const std::vector<std::string> kFamilyNames = {"basic", "padding", "splitk", "epilogue"};
inline const std::vector<std::string> kPolicyNames = {"pingpong", "preload"};

/// "3x0": the offset and the direction.
std::string swizzle_text(const ops::Swizzle& swizzle);

/// The choices that the user has made.
struct Pins {
  std::optional<GemmFamily> family;
  std::optional<GemmPolicy> policy;
  std::optional<ops::TileShape> l1;
  std::optional<ops::TileShape> l0;
  std::optional<ops::Swizzle> swizzle;
};

struct Problem : ops::GemmProblem {
  Type type = Type::F16;
  const chip::Chip* chip = nullptr;

  int in_bytes() const { return type == Type::I8 ? 1 : type == Type::F32 ? 4 : 2; }
  int out_bytes() const { return type == Type::I8 ? 4 : in_bytes(); }
  int tile_unit() const { return type == Type::I8 ? 32 : 16; }
  std::string shape_text() const;

  /// The length in bytes of an operand's lines, or 0 for NZ, which has none.
  std::int64_t line_bytes_of_a() const { return (layout_a == MatrixLayout::RowMajor ? k : m) * in_bytes(); }
  std::int64_t line_bytes_of_b() const {
    return layout_b == MatrixLayout::Nz ? 0 : (layout_b == MatrixLayout::RowMajor ? n : k) * in_bytes();
  }
  bool is_off_512_bytes() const { return line_bytes_of_a() % 512 != 0 || line_bytes_of_b() % 512 != 0; }

  /// CATLASS's kernel for padding without preload pads both operands, and cannot pad NZ.
  bool is_in_catlass(const GemmConfig& config) const {
    return config.family != GemmFamily::Padding || config.policy != GemmPolicy::PingPong ||
           layout_b != MatrixLayout::Nz;
  }

  /// The size of the copies that the padding family makes.
  std::int64_t padded_bytes() const;
  std::int64_t operand_bytes() const { return k * (m + n) * in_bytes(); }
  std::int64_t matrix_bytes() const { return operand_bytes() + m * n * out_bytes(); }

  ops::CubeChip cube() const;
  /// Fills in the defaults. Throws ops::Error for what does not fit.
  ops::GemmSchedule schedule(const GemmConfig& config) const {
    return {*this, resolve(*this, config, in_bytes(), cube())};
  }
  /// Throws ops::Error for a shape that is empty, too large for the chip, or too long to time.
  void check() const;
};

struct Candidate {
  ops::GemmSchedule schedule;
  double time;  // in nanoseconds
  std::string bound;

  const GemmConfig& config() const { return schedule.config; }
};

}  // namespace tilepod::tune
