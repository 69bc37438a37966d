#include "scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../support/device.hpp"

namespace tilepod::test {
namespace {

using namespace simd::test;

constexpr int kReserveStart = kImageBytes - 8192;

std::uint8_t bit_of(events::Use use) { return 1 << static_cast<int>(use); }

/// Floating values are sixteenths, whose sums are exact in any order. Half of the integers are small.
std::uint64_t random_bits(ElementType type, std::mt19937& random) {
  const std::uint64_t any = std::uniform_int_distribution<std::uint64_t>()(random);
  const int small = static_cast<int>(any % 257) - 128;
  if (!is_float(type)) return random() % 2 == 0 ? any : static_cast<std::uint64_t>(small / 4);
  constexpr std::array kSpecials = {-0.0F, INFINITY, -INFINITY, NAN, 40000.0F, -300.0F};
  return bits_of(type, random() % 200 == 0 ? kSpecials[any % kSpecials.size()] : small / 16.0L);
}

const std::vector<std::byte>& random_elements(ElementType type) {
  static std::map<ElementType, std::vector<std::byte>> pools;
  std::vector<std::byte>& pool = pools[type];
  if (pool.empty()) {
    std::mt19937 random(1);
    pool.resize(kImageBytes / 2);
    for (std::size_t at = 0; at < pool.size(); at += size_of(type))
      write_bits(type, &pool[at], random_bits(type, random));
  }
  return pool;
}

}  // namespace

void for_each_element(Shape shape, const std::function<void(int, int)>& visit) {
  for (int row = 0; row < shape.rows; ++row) {
    for (int col = 0; col < shape.cols; ++col) visit(row, col);
  }
}

const std::vector<Variant>& all_variants() {
  static std::vector<Variant> variants;
  if (variants.empty()) list_variants([](const Variant& variant) { variants.push_back(variant); });
  return variants;
}

std::string instruction_of(const Variant& variant) { return {variant.name, std::strcspn(variant.name, " ")}; }

Scene::Scene(const Variant& variant, Shape shape, int overlaid, unsigned seed)
    : variant_(variant), shape_(shape), random_(seed), before_(kImageBytes), uses_(kImageBytes) {
  std::memset(before_.data(), 0x5a, kImageBytes);
  const int slot_bytes = kReserveStart / variant.tiles / 32 * 32;
  for (int tile = 0; tile < variant.tiles; ++tile) {
    arguments_.tiles[tile] = {(tile == 0 ? overlaid : tile) * slot_bytes, shape.rows, shape.cols};
    std::memcpy(&before_[arguments_.tiles[tile].offset], &random_elements(type(tile))[8 * random(0, 4000)],
                format(tile).rows * format(tile).cols * size_of(type(tile)));
  }
}

int Scene::address(int tile, int row, int col) const {
  const front::TileFormat& of = format(tile);
  return arguments_.tiles[tile].offset + (of.row_major ? row * of.cols + col : col * of.rows + row) * size(tile);
}

Exact Scene::pick_scalar(ElementType type) {
  write_bits(type, reinterpret_cast<std::byte*>(&arguments_.scalar), random_bits(type, random_));
  return value_of(type, arguments_.scalar);
}

void Scene::put(int tile, int row, int col, Exact value) {
  write_bits(type(tile), &before_[address(tile, row, col)], bits_of(type(tile), value));
}

void Scene::run(Shape work) {
  const bool is_scalar_loop = is_one_of({"TSHL", "TSHR", "TSCATTER"}) ||
                              (is_one_of({"TDIVS", "TRECIP", "TPOW", "TPOWS"}) && !is_float(type(0)));
  run(work, is_scalar_loop && !kIsA5 && work.rows * work.cols > 0 ? isa::Pipe::S : isa::Pipe::V);
}

void Scene::run(Shape work, isa::Pipe pipe) {
  static const auto& image = *new DeviceArray<std::byte>(kImageBytes);
  upload(image.data(), before_);
  launch(variant_, arguments_, image.data());
  const std::vector<Report> reports = finish_and_take_reports();
  after_ = image.read();
  expected_ = before_;
  ASSERT_EQ(reports.size(), 1);
  EXPECT_EQ(reports[0].name, instruction_of(variant_));
  ASSERT_LE(reports[0].steps.size(), is("TFILLPAD") || is("TDEQUANT") ? 2 : 1);
  EXPECT_EQ(reports[0].steps[0].pipe, pipe);
  EXPECT_EQ(reports[0].steps[0].amount, work.rows * work.cols);
  accesses_ = reports[0].accesses;
  for (const events::Access& access : accesses_) {
    for (std::int64_t run = 0; is_scratch(access.offset) && run < access.runs; ++run)
      std::memset(&expected_[access.offset + run * access.pitch], 0xff, access.run_bytes);
  }
}

std::uint64_t Scene::bits(int tile, int row, int col) {
  const int at = address(tile, row, col);
  for (int byte = size(tile); byte-- > 0;) uses_[at + byte] |= bit_of(events::Use::Read);
  return read_bits(type(tile), &before_[at]);
}

void Scene::expect(int tile, int row, int col, Exact value, int tolerance) {
  const int at = address(tile, row, col);
  for (int byte = size(tile); byte-- > 0;) uses_[at + byte] |= bit_of(events::Use::Write);
  const std::uint64_t bits = read_bits(type(tile), &after_[at]);
  write_bits(type(tile), &expected_[at], bits);
  if (is_close(type(tile), bits, value, tolerance) || testing::Test::HasFailure()) return;
  ADD_FAILURE() << "tile " << tile << " has " << value_of(type(tile), bits) << " at row " << row << ", column " << col
                << ", not " << value;
}

bool Scene::is_scratch(std::int64_t address) const {
  return address >= (is("tmp") ? arguments_.tiles[tiles()].offset : kReserveStart);
}

void Scene::verify() const {
  if (std::memcmp(after_.data(), expected_.data(), kImageBytes) != 0) {
    FAIL() << "byte " << std::ranges::mismatch(after_, expected_).in1 - after_.begin() << " of UB has changed";
  }
  std::vector<std::uint8_t> reported(kImageBytes);
  std::int64_t scratch_bytes = 0;
  for (const events::Access& access : accesses_) {
    ASSERT_EQ(access.space, isa::Space::Ub);
    if (access.use == events::Use::Write && is_scratch(access.offset)) {
      scratch_bytes += access.runs * access.run_bytes;
      continue;
    }
    for (std::int64_t run = 0; run < access.runs; ++run) {
      std::uint8_t* first = &reported[access.offset + run * access.pitch];
      for (std::int64_t byte = 0; byte < access.run_bytes; ++byte) first[byte] |= bit_of(access.use);
    }
  }
  EXPECT_EQ(scratch_bytes, scratch_bytes_);
  if (std::memcmp(reported.data(), uses_.data(), kImageBytes) != 0) {
    const auto [got, wanted] = std::ranges::mismatch(reported, uses_);
    FAIL() << "byte " << got - reported.begin() << " of UB is reported with uses " << +*got << ", not " << +*wanted;
  }
}

}  // namespace tilepod::test
