// One run of one instruction, compared with a model. The model says what the instruction must write, and by asking for
// values says what it must read. Every other byte of UB must stay as it was, and the events must name the same bytes.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <string_view>

#include "../simd/reference_operations.hpp"
#include "kernels.hpp"
#include "observation.hpp"

namespace tilepod::test {

using simd::test::Exact;

struct Shape {
  int rows;
  int cols;
};

void for_each_element(Shape shape, const std::function<void(int row, int col)>& visit);
const std::vector<Variant>& all_variants();
std::string instruction_of(const Variant& variant);

class Scene {
 public:
  /// Every tile has random contents and is valid in `shape`. The first lies over tile `overlaid`, unless that is 0.
  Scene(const Variant& variant, Shape shape, int overlaid, unsigned seed);

  Shape shape() const { return shape_; }
  bool is_empty() const { return shape_.rows * shape_.cols == 0; }
  /// Without the tile for scratch.
  int tiles() const { return variant_.tiles - (is("tmp") ? 1 : 0); }
  const front::TileFormat& format(int tile) const { return *variant_.formats[tile]; }
  /// Floats of 8 and 4 bits are only moved here, as bytes.
  ElementType type(int tile) const {
    return is_byte_float(format(tile).element) ? ElementType::U8 : format(tile).element;
  }
  int size(int tile) const { return static_cast<int>(size_of(type(tile))); }
  bool is(std::string_view word) const { return std::string_view(variant_.name).find(word) != std::string_view::npos; }
  bool is_one_of(std::initializer_list<std::string_view> instructions) const {
    return std::ranges::count(instructions, instruction_of(variant_)) > 0;
  }
  bool overlays(int tile) const { return arguments_.tiles[0].offset == arguments_.tiles[tile].offset; }
  int random(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  // Before the run.
  void set_valid(int tile, Shape shape) {
    arguments_.tiles[tile] = {arguments_.tiles[tile].offset, shape.rows, shape.cols};
  }
  void set_offset(int tile, int offset) { arguments_.tiles[tile].offset = offset; }
  void set_mode(int mode) { arguments_.mode = mode; }
  void set_scalar(ElementType type, Exact value) { arguments_.scalar = simd::test::bits_of(type, value); }
  /// Chooses the scalar, and returns it.
  Exact pick_scalar(ElementType type);
  void put(int tile, int row, int col, Exact value);

  /// `work` is what the instruction must queue on `pipe`.
  void run(Shape work, isa::Pipe pipe);
  void run(Shape work);
  void run() { run(shape_); }

  // After it. Columns may run on into later rows.
  std::uint64_t bits(int tile, int row, int col);
  Exact get(int tile, int row, int col) { return simd::test::value_of(type(tile), bits(tile, row, col)); }
  void expect(int tile, int row, int col, Exact value, int tolerance = 0);
  /// How many bytes of its tile for scratch, or of the end of UB, the instruction uses.
  void expect_scratch(int bytes) { scratch_bytes_ = bytes; }
  void expect_scratch_on_910(int bytes) { scratch_bytes_ = kIsA5 ? 0 : bytes; }

  void verify() const;

 private:
  int address(int tile, int row, int col) const;
  bool is_scratch(std::int64_t address) const;

  const Variant& variant_;
  Shape shape_;
  std::mt19937 random_;
  Arguments arguments_{};
  std::vector<std::byte> before_;
  std::vector<std::byte> after_;
  std::vector<std::byte> expected_;
  std::vector<std::uint8_t> uses_;  // for each byte, a bit for each events::Use
  int scratch_bytes_ = 0;
  std::vector<events::Access> accesses_;
};

/// By the name of the instruction.
using Models = std::map<std::string, std::function<void(Scene&)>>;
void add_arithmetic_models(Models& models);
void add_movement_models(Models& models);
void add_sorting_models(Models& models);

}  // namespace tilepod::test
