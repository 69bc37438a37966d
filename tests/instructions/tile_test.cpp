// TASSIGN, TLOAD, TSTORE, TMOV and TEXTRACT on Vec tiles.
#include <cmath>

#include "support.hpp"

namespace {

constexpr int kTileElements = kTileRows * kTileCols;

/// Where the tile keeps the elements of a tensor of this shape.
View places_in_tile(const View& tensor, Order order, ElementType type) {
  const std::int64_t* n = tensor.shape;
  const std::int64_t c0 = 32 / size_of(type);
  if (order == Order::NZ) return {nullptr, {}, {n[1] * kTileRows * c0, kTileRows * c0, 16 * c0, c0, 1}};
  const std::int64_t plane = order == Order::ND ? n[3] * kTileCols : n[4] * kTileRows;
  if (order == Order::ND) return {nullptr, {}, {n[1] * n[2] * plane, n[2] * plane, plane, kTileCols, 1}};
  return {nullptr, {}, {n[1] * n[2] * plane, n[2] * plane, plane, 1, kTileRows}};
}

RoundTrip random_trip(Random& random, ElementType type, Order order) {
  Dimensions n = {random.between(1, 2), random.between(1, 3), random.between(1, 2)};
  const int planes = n[0] * n[1] * n[2];
  RoundTrip trip{type, order, {}, {}, {}, nullptr};
  if (order == Order::NZ) {
    const int c0 = 32 / size_of(type);
    n = {1, random.between(1, kTileCols / c0), n[2], 16, c0};
    trip.valid = {static_cast<int>(16 * n[2]), static_cast<int>(c0 * n[1])};
    for (View* view : {&trip.dst, &trip.src}) {
      *view = {nullptr, {1, n[1], n[2], 16, c0}, {1, 16 * c0 * (n[2] + random.between(0, 2)), 16 * c0, c0, 1}};
    }
    return trip;
  }
  const bool by_rows = order == Order::ND;
  n[3] = random.between(1, by_rows ? kTileRows / planes : kTileRows);
  n[4] = random.between(1, by_rows ? kTileCols : kTileCols / planes);
  trip.valid = {static_cast<int>(by_rows ? planes * n[3] : n[3]), static_cast<int>(by_rows ? n[4] : planes * n[4])};
  trip.dst = random.view(n, by_rows ? 4 : 3);
  trip.src = random.view(n, by_rows ? 4 : 3);
  return trip;
}

void check_trip(Random& random, RoundTrip trip) {
  const auto fill = [&](std::int64_t count) {
    return trip.atomic_add ? random.integers(trip.type, count, -300, 300) : random.bits(trip.type, count);
  };
  const Elements src = fill(span_of(trip.src));
  Elements dst = fill(span_of(trip.dst));
  Elements image = fill(kTileElements);
  const DeviceMemory device_src(src), device_dst(dst), device_image(image);
  trip.src.data = device_src.data();
  trip.dst.data = device_dst.data();
  trip.image = device_image.data();
  trip.offset = 32 * random.between(0, 100);
  launch_round_trip(trip);

  for_each_element(trip.src, trip.dst, [&](std::int64_t from, std::int64_t to) {
    trip.atomic_add ? dst.set(to, dst.get(to) + src.get(from)) : dst.copy(to, src, from);
  });
  for_each_element(trip.src, places_in_tile(trip.src, trip.order, trip.type),
                   [&](std::int64_t from, std::int64_t to) { image.copy(to, src, from); });
  if (trip.order == Order::ND) fill_tails(image, trip.valid.rows, trip.valid.cols, kTileCols);
  if (trip.order == Order::DN) fill_tails(image, trip.valid.cols, trip.valid.rows, kTileRows);
  EXPECT_TRUE(holds(trip.dst.data, dst));
  EXPECT_TRUE(holds(trip.image, image));
}

TEST(LoadAndStore, MoveExactlyTheValidElementsOfEveryTypeAndLayout) {
  Random random;
  for (const ElementType type : kAllTypes) {
    for (int round = 0; round < 18; ++round) {
      const auto order = static_cast<Order>(round % (size_of(type) < 8 ? 3 : 2));
      SCOPED_TRACE(round);
      check_trip(random, random_trip(random, type, order));
    }
  }
}

TEST(LoadAndStore, AtomicStoresAdd) {
  Random random;
  for (const ElementType type : kAtomicTypes) {
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(round);
      RoundTrip trip = random_trip(random, type, static_cast<Order>(round % 3));
      trip.atomic_add = true;
      check_trip(random, trip);
    }
  }
}

TEST(LoadAndStore, PaddingEndsAtTheNext32Bytes) {
  const std::pair<ElementType, std::array<double, 4>> kValues[] = {{ElementType::I8, {0, 127, -128, -2}},
                                                                   {ElementType::U16, {0, 65535, 0, 65534}},
                                                                   {ElementType::F16, {0, INFINITY, -INFINITY, -2}},
                                                                   {ElementType::F32, {0, INFINITY, -INFINITY, -2}}};
  Random random;
  for (const auto& [type, values] : kValues) {
    for (int pad = 0; pad < 4; ++pad) {
      const int cols = random.between(1, kTileCols);
      const Elements src = random.bits(type, 3 * cols);
      Elements image = random.bits(type, kTileElements);
      const DeviceMemory matrix(src), device_image(image);
      const View view = matrix_view(matrix.data(), 3, cols, cols);
      launch_round_trip({type, Order::ND, {3, cols}, view, view, device_image.data(), false, Pad(pad + 1)});
      for (int row = 0; row < 3; ++row) {
        for (int col = 0; col < cols; ++col) image.copy(row * kTileCols + col, src, row * cols + col);
        for (int col = cols; col * size_of(type) % 32 != 0; ++col) image.set(row * kTileCols + col, values[pad]);
      }
      EXPECT_TRUE(holds(device_image.data(), image)) << pad;
    }
  }
}

TEST(LoadAndStore, AColumnTileIsStoredToAnNdTensor) {
  const Elements column = Random().bits(ElementType::F32, 16);
  const DeviceMemory src(column), dst(64);
  launch_column_store(dst.data<float>(), src.data<float>());
  EXPECT_TRUE(holds(dst.data(), column));
}

TEST(VecMoves, CopyTheWindowAndNothingElse) {
  Random random;
  for (int round = 0; round < 20; ++round) {
    const bool extracts = round % 2 == 1;
    const Extents window = {random.between(1, kTileRows), random.between(1, kTileCols)};
    Extents corner = {};
    if (extracts) corner = {random.between(0, kTileRows - window.rows), random.between(0, kTileCols - window.cols)};
    if (!is_950()) corner.cols -= corner.cols % 16;
    const Elements src = random.bits(ElementType::I16, kTileElements);
    Elements dst = random.bits(ElementType::I16, kTileElements);
    const DeviceMemory from(src), to(dst);
    launch_vec_move(to.data<std::int16_t>(), from.data<std::int16_t>(), window, extracts ? &corner : nullptr);
    const int moved = extracts || is_950() ? window.cols : (window.cols + 15) / 16 * 16;
    const View view = matrix_view(nullptr, window.rows, moved, kTileCols);
    for_each_element(view, view, [&](std::int64_t place, std::int64_t /*same*/) {
      dst.copy(place, src, place + corner.rows * kTileCols + corner.cols);
    });
    EXPECT_TRUE(holds(to.data(), dst)) << round;
  }
}

TEST(Assign, TilesAliasByTheirOffsets) {
  Words words(64, 5);
  words[40] = 77;
  const DeviceMemory tile(words), old_value(4);
  launch_overlay(tile.data<std::int32_t>(), old_value.data<std::int32_t>(), 128);
  words[40] = -1;
  EXPECT_EQ(words_at(tile.data(), 64), words);
  EXPECT_EQ(words_at(old_value.data(), 1), Words{77});
}

TEST(TileDeathTest, ATileMustEndWithinUb) {
  const std::uint64_t size = is_950() ? 256 << 10 : 192 << 10;
  const DeviceMemory matrix(8192);
  const View view = matrix_view(matrix.data(), kTileRows, kTileCols, kTileCols);
  RoundTrip trip{ElementType::F32, Order::ND, {kTileRows, kTileCols}, view, view, nullptr};
  trip.offset = size - 8192;
  launch_round_trip(trip);
  finish();
  trip.offset += 32;
  expect_error([&] { launch_round_trip(trip); }, "TLOAD",
               {"32x64 float operand", "takes 8192 bytes", "ends at " + std::to_string(size + 32),
                "UB holds " + std::to_string(size)});
  trip.offset = 1 << 30;
  expect_error([&] { launch_round_trip(trip); }, "TLOAD", {"out of bounds", "offset 1073741824"});
}

TEST(TileDeathTest, ATensorMustEndWithinItsAllocation) {
  const DeviceMemory exact(400), one_short(396);
  const auto copy = [](void* dst, void* src) {
    launch_round_trip(
        {ElementType::F32, Order::ND, {10, 10}, matrix_view(dst, 10, 10, 10), matrix_view(src, 10, 10, 10), nullptr});
  };
  copy(exact.data(), exact.data());
  finish();
  expect_error([&] { copy(exact.data(), one_short.data()); }, "TLOAD", {"reads 400 bytes", "396-byte allocation"});
  expect_error([&] { copy(one_short.data(), exact.data()); }, "TSTORE", {"writes 400 bytes", "396-byte allocation"});
  expect_error([&] { copy(exact.data<float>() - 1, exact.data()); }, "TSTORE", {"from byte -4 to 396"});
  expect_error([&] { copy(exact.data(), nullptr); }, "TLOAD", {"null pointer"});
  std::vector<float> on_host(100);
  expect_error([&] { copy(exact.data(), on_host.data()); }, "TLOAD", {"lies in no device allocation"});
  void* freed = DeviceMemory(400).data();
  expect_error([&] { copy(exact.data(), freed); }, "TLOAD", {"use after free", "freed 400-byte"});
}

TEST(TileDeathTest, ScalarAccessNeedsAnAssignedTileWithinUb) {
  const DeviceMemory tile(256), old_value(4);
  const auto overlay = [&](int offset) {
    launch_overlay(tile.data<std::int32_t>(), old_value.data<std::int32_t>(), offset);
  };
  const int size = is_950() ? 256 << 10 : 192 << 10;
  overlay(size - 64);
  finish();
  expect_error([&] { overlay(-1); }, "GetValue", {"has no address", "TASSIGN"});
  expect_error([&] { overlay(size - 32); }, "GetValue", {"out of bounds", std::to_string(size)});
}

}  // namespace
