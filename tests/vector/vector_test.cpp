#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "../support/device.hpp"
#include "pto/common/type.hpp"
#include "scene.hpp"
#include "tilepod/front/vector_table.hpp"

namespace tilepod::test {
namespace {

using isa::Pipe;

#ifndef __aarch64__
static_assert(std::is_same_v<__fp16, pto::float16_t>, "host files use this spelling too");
#endif

class Instruction : public testing::TestWithParam<const char*> {};

/// Whether the first tile may lie over this one.
bool may_overlay(const Scene& s, int tile) {
  if (tile >= s.tiles() || s.is("ARGM") || s.is("GATHER") || s.is("SCATTER") || s.is("CONCAT")) return false;
  if (s.is("SORT") || s.is("INTERLEAVE") || s.is("QUANT") || s.is("HISTOGRAM")) return false;
  const bool has_same_pitch = s.format(tile).cols * s.size(tile) == s.format(0).cols * s.size(0);
  if (!has_same_pitch || (s.is("EXPAND") && s.tiles() == 3 && s.format(1).row_major && s.format(2).row_major))
    return false;
  const bool divides_a_constant = (s.is("TRECIP") || s.is("reversed")) && simd::test::is_float(s.type(0));
  return kIsA5 || !(divides_a_constant || s.is_one_of({"TANDS", "TORS", "TXORS", "TREM", "TREMS", "TFMOD", "TFMODS",
                                                       "TPOWS", "TPRELU", "TTRANS"}));
}

/// tests/check/patterns has these.
bool breaks_a_rule_of_the_910(const Scene& s) {
  return (s.is("TTRANS") && s.is_empty()) || (s.is_one_of({"TROWEXPAND"}) && s.format(1).rows == 1) ||
         (s.is("TCI") && s.is("tmp") && simd::test::is_float(s.type(0)));
}

TEST_P(Instruction, DoesAndReportsWhatItsModelSays) {
  Models models;
  add_arithmetic_models(models);
  add_movement_models(models);
  add_sorting_models(models);
  ASSERT_TRUE(models.contains(GetParam())) << "the instruction has no model";
  unsigned runs = 0;
  for (const Variant& variant : all_variants()) {
    if (instruction_of(variant) != GetParam()) continue;
    const auto check = [&](Shape shape, int overlaid) {
      if (HasFailure()) return;
      Scene scene(variant, shape, overlaid, ++runs);
      if ((overlaid > 0 && !may_overlay(scene, overlaid)) || (!kIsA5 && breaks_a_rule_of_the_910(scene))) return;
      SCOPED_TRACE(testing::Message() << variant.name << " to " << name_of(scene.type(0)) << " with " << variant.tiles
                                      << " tiles, " << shape.rows << "x" << shape.cols << ", over tile " << overlaid);
      models[GetParam()](scene);
      scene.verify();
    };
    for (const Shape shape : {Shape{34, 19}, Shape{5, 96}, Shape{2, 1}, Shape{0, 3}}) check(shape, 0);
    for (int overlaid = 1; overlaid < std::min(3, variant.tiles); ++overlaid) check({3, 71}, overlaid);
  }
  const std::set<std::string> only_on_950 = {"TRANDOM", "TINTERLEAVE", "TDEINTERLEAVE", "THISTOGRAM"};
  EXPECT_EQ(runs > 0, kIsA5 || !only_on_950.contains(GetParam()));
}

#define NAME(name, ...) #name,
constexpr const char* kInstructions[] = {TILEPOD_VECTOR_INSTRUCTIONS(NAME)};
INSTANTIATE_TEST_SUITE_P(Vector, Instruction, testing::ValuesIn(kInstructions),
                         [](const auto& instruction) { return std::string(instruction.param); });

/// Tile 1 holds `type`.
Scene scene_of(std::string_view name, ElementType type, Shape shape = {2, 8}) {
  const auto found = std::ranges::find_if(all_variants(), [&](const Variant& variant) {
    return variant.name == name && variant.formats[1]->element == type;
  });
  return {all_variants().at(found - all_variants().begin()), shape, 0, 1};
}

#define EXPECT_STOP(scene, message) EXPECT_EXIT((scene).run(), testing::ExitedWithCode(3), message)

TEST(VectorDeathTest, AnOperandOrATileForScratchBeyondUb) {
  const int end = (kIsA5 ? 256 : 192) * 1024;
  Scene product = scene_of("TMUL", ElementType::F32);
  product.set_offset(2, end - 640);
  EXPECT_STOP(product, "variants.cpp:[0-9]+: TMUL: out of bounds: the 2x8 float operand");
  Scene sum = scene_of("TCOLSUM tmp", ElementType::F32, {4, 8});
  sum.set_mode(1);
  sum.set_offset(2, end - 640);
  EXPECT_STOP(sum, "TCOLSUM: out of bounds: the 2x32 uint8_t operand");
}

TEST(VectorDeathTest, IndicesThatLeaveUb) {
  Scene gather = scene_of("TGATHER tmp", ElementType::F32, {1, 2});
  gather.put(2, 0, 0, 0);
  gather.put(2, 0, 1, -4);
  EXPECT_STOP(gather, "TGATHER: out of bounds: the index at row 0, column 1 is -4");
  Scene scatter = scene_of("TSCATTER", ElementType::F32, {1, 1});
  scatter.put(2, 0, 0, 1 << 16);
  EXPECT_STOP(scatter, "TSCATTER: out of bounds: the .* at offset 0 takes 262148 bytes");
}

TEST(VectorDeathTest, ResultsThatDoNotFit) {
  Scene joined = scene_of("TCONCAT", ElementType::F32, {2, 81});
  EXPECT_STOP(joined, "TCONCAT: out of bounds: 81 and 81 columns do not fit the destination's 160");
  Scene spread = scene_of("TSCATTER P1010", ElementType::F32, {2, 49});
  EXPECT_STOP(spread, "TSCATTER: out of bounds: 2x49 elements spread over 2x98, but the destination has only 34x96");
}

TEST(VectorDeathTest, NegativeRegionsAndUnknownModes) {
  Scene negative = scene_of("TROWSUM tmp", ElementType::F32, {2, -8});
  EXPECT_STOP(negative, "TROWSUM: the valid region of operand 1 is 2x-8, which is negative");
  Scene comparison = scene_of("TCMP", ElementType::F32);
  comparison.set_mode(6);
  EXPECT_STOP(comparison, "TCMP: 6 is not a CmpMode");
  Scene conversion = scene_of("TCVT", ElementType::F32);
  conversion.set_mode(7);
  EXPECT_STOP(conversion, "TCVT: 7 is not a RoundMode");
}

TEST(Vector, OnlyThe950OrdersInt32) {
  Scene scene = scene_of("TCMP", ElementType::I32, {1, 2});
  for_each_element({2, 2}, [&](int tile, int col) { scene.put(1 + tile, 0, col, tile * col); });
  scene.set_mode(static_cast<int>(simd::Comparison::Less));
  testing::internal::CaptureStderr();
  scene.run();
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("int32_t only for equality") == std::string::npos, kIsA5);
  scene.expect(0, 0, 0, kIsA5 ? 0b10 : 0b01);
}

TEST(Vector, ARowMajorColumnIsWarnedOf) {
  Scene scene = scene_of("TROWEXPANDSUB", ElementType::F32);
  scene.set_valid(2, {2, 1});
  testing::internal::CaptureStderr();
  scene.run();
  EXPECT_NE(testing::internal::GetCapturedStderr().find("only 1 of them are valid"), std::string::npos);
}

std::vector<float> counting(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

TEST(Vector, SoftmaxChainedByEvents) {
  std::vector<float> input = counting(512);
  for (float& value : input) value = 200 + 5 * std::sin(value);
  const DeviceArray<float> data(input);
  launch_softmax(data.data());
  EXPECT_EQ(finish_and_take_reports().size(), 4);
  const std::vector<float> output = data.read();
  for_each_element({8, 64}, [&](int row, int col) {
    double sum = 0;
    for (int other = 0; other < 64; ++other) sum += std::exp(static_cast<double>(input[64 * row + other]));
    EXPECT_NEAR(output[64 * row + col], std::exp(static_cast<double>(input[64 * row + col])) / sum, 1e-7);
  });
}

TEST(Vector, ViewsAndScalarAccessShareTheTilesBytes) {
  std::vector<float> expected = counting(64);
  const DeviceArray<float> data(expected);
  launch_views(data.data());
  finish_and_take_reports();
  for_each_element({2, 8}, [&](int row, int col) { expected[16 * (row + 1) + 8 + col] *= 2; });
  expected[0] = -63;
  EXPECT_EQ(data.read(), expected);
}

TEST(Vector, MatTilesAreFilledAndPaddedByThePipeThatLoads) {
  const DeviceArray<float> data(counting(256));
  testing::internal::CaptureStdout();
  launch_fill_and_pad_in_l1(data.data());
  const std::vector<Report> reports = finish_and_take_reports();
  const std::string printed = testing::internal::GetCapturedStdout();
  for (const Report& report : {reports.at(0), reports.at(1)}) {
    EXPECT_EQ(report.steps.at(0).pipe, Pipe::Mte2);
    EXPECT_EQ(report.accesses.at(0).space, isa::Space::L1);
  }
  if (kIsA5) return;  // it cannot print a Mat tile
  EXPECT_NE(printed.find("   7.0000|  0.0000"), std::string::npos) << printed;
  const std::vector<float> tile = data.read();
  for_each_element({16, 16}, [&](int row, int col) { EXPECT_EQ(tile[16 * row + col], row < 3 && col < 9 ? 7 : 0); });
}

TEST(Vector, ACustomPaddingMayBeAHalf) {
  const DeviceArray<std::uint16_t> data(std::vector<std::uint16_t>(16, 0x4000));
  launch_pad_with_halves(data.data());
  finish_and_take_reports();
  std::vector<std::uint16_t> expected(16, 0xbc00);
  expected[0] = 0x4000;
  EXPECT_EQ(data.read(), expected);
}

TEST(Vector, The910KeepsATensorsGapsRatherThanItsStrides) {
  std::vector<float> expected = counting(32);
  const DeviceArray<float> data(expected);
  launch_move_short_rows(data.data());
  finish_and_take_reports();
  std::ranges::copy(std::array{0, 1}, &expected[16]);
  std::ranges::copy(kIsA5 ? std::array{9, 10} : std::array{3, 4}, &expected[kIsA5 ? 24 : 18]);
  EXPECT_EQ(data.read(), expected);
}

TEST(Vector, PrintsTensorsAndTiles) {
  const DeviceArray<float> data(std::vector<float>{0.5, -1, 2.25, 100});
  testing::internal::CaptureStdout();
  launch_printing(data.data());
  const std::vector<Report> reports = finish_and_take_reports();
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_NE(printed.find("1x1x1x2x2 float tensor\n"
                         "   0.500000  -1.000000\n"
                         "   2.250000 100.000000\n"),
            std::string::npos)
      << printed;
  EXPECT_NE(printed.find("2x8 int32_t tile in UB, valid 1x3\n"
                         "        2        1        0|      -1       -2       -3       -4       -5\n"
                         "------------------------------------------------------------------------\n"
                         "       -6       -7       -8|      -9      -10      -11      -12      -13\n"),
            std::string::npos)
      << printed;
  EXPECT_EQ(reports.at(0).accesses.at(0).space, isa::Space::Global);
  EXPECT_EQ(reports.at(2).accesses.at(0).space, isa::Space::Ub);
}

}  // namespace
}  // namespace tilepod::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test, as it should
  testing::InitGoogleTest(&argc, argv);
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  tilepod::test::start_observing();
  CHECK(aclrtSetDevice(0));
  return RUN_ALL_TESTS();
}
