// flash_attention QUERIES KEYS: times and verifies attention with a head of 128, in automatic mode. A block takes 128
// queries. Its cube core multiplies, its vector cores keep a running softmax, and three pipes lie between them.
#include <kernel_operator.h>
#include <cmath>
#include <pto/pto-inst.hpp>
#include <random>

#include "tilepod/ops/device.hpp"
#include "timing.hpp"

using namespace pto;
namespace ops = tilepod::ops;

constexpr int kSide = 128;  // the head, and the queries and keys of one tile
constexpr int kElements = kSide * kSide;
constexpr int kBlocks = 24;
constexpr int kSlots = 4;
constexpr int kAhead = 2;  // tiles of scores that are made before the first values are weighted
constexpr TileSplitAxis kByRows = TileSplitAxis::TILE_UP_DOWN;

template <typename T, int kRows = kSide>
using Rows = GlobalTensor<T, Shape<1, 1, 1, kRows, kSide>, Stride<1, 1, 1, kSide, 1>>;
using Transposed = GlobalTensor<half, Shape<1, 1, 1, kSide, kSide>, Stride<1, 1, 1, 1, kSide>, Layout::DN>;

struct Slots {
  float scores[kSlots][kElements];
  half weights[kSlots][kElements];
  float values[kSlots][kElements];
};

struct Pipes {
  TPipe<0, DIR_C2V, 4 * kElements, kSlots> scores;
  TPipe<2, DIR_V2C, 2 * kElements, kSlots> weights;
  TPipe<4, DIR_C2V, 4 * kElements, kSlots> values;
};

template <typename Pipe, typename TileData>
void push(Pipe& pipe, const TileData& tile) {
  TPUSH<Pipe, TileData, kByRows>(pipe, tile);
}

template <typename Pipe, typename TileData>
void pop(Pipe& pipe, TileData& tile) {
  TPOP<Pipe, TileData, kByRows>(pipe, tile);
}

void multiply(Pipes& pipes, half* q, half* k, half* v, int tiles) {
  Tile<TileType::Mat, half, kSide, kSide, BLayout::ColMajor, kSide, kSide, SLayout::RowMajor> rows;
  Tile<TileType::Mat, half, kSide, kSide, BLayout::RowMajor, kSide, kSide, SLayout::ColMajor> keys;
  TileLeft<half, kSide, kSide> queries;
  TileLeft<half, kSide, kSide> weights;
  TileRight<half, kSide, kSide> right;
  TileAcc<float, kSide, kSide> sums;
  TLOAD(rows, Rows<half>(q));
  TMOV(queries, rows);
  for (std::int64_t tile = 0; tile < tiles + kAhead; ++tile) {
    if (tile < tiles) {
      TLOAD(keys, Transposed(k + tile * kElements));
      TMOV(right, keys);
      TMATMUL(sums, queries, right);
      push(pipes.scores, sums);
    }
    if (tile < kAhead) continue;
    TLOAD(rows, Rows<half>(v + (tile - kAhead) * kElements));
    TMOV(right, rows);
    pop(pipes.weights, rows);
    TMOV(weights, rows);
    TMATMUL(sums, weights, right);
    push(pipes.values, sums);
  }
}

void weigh(Pipes& pipes, float* out, int tiles) {
  using Share = Tile<TileType::Vec, float, kSide / 2, kSide>;
  using Column = Tile<TileType::Vec, float, kSide / 2, 1, BLayout::ColMajor>;
  using Row = Tile<TileType::Vec, float, 1, kSide / 2>;
  const auto as_column = [](const Row& row) {
    Column column;
    TRESHAPE(column, row);
    return column;
  };
  Share share;
  Share scratch;
  Share result;
  Tile<TileType::Vec, half, kSide / 2, kSide> weights;
  Row largest;
  Row total;
  Row of_tile;
  Row fades[kAhead + 1];  // what a new maximum makes of all that came before
  Column column = as_column(of_tile);
  TEXPANDS(largest, -INFINITY);
  TEXPANDS(total, 0);
  TEXPANDS(result, 0);
  for (int tile = 0; tile < tiles + kAhead; ++tile) {
    if (tile < tiles) {
      Row& fade = fades[tile % (kAhead + 1)];
      pop(pipes.scores, share);
      TMULS(share, share, 1 / std::sqrt(float{kSide}));
      TROWMAX(column, share, scratch);
      TMAX(of_tile, of_tile, largest);
      TSUB(fade, largest, of_tile);
      TEXP(fade, fade);
      TMOV(largest, of_tile);
      TROWEXPANDSUB(share, share, column);
      TEXP(share, share);
      TROWSUM(column, share, scratch);
      TFUSEDMULADD(total, fade, of_tile);
      TCVT(weights, share, RoundMode::CAST_RINT);
      push(pipes.weights, weights);
    }
    if (tile < kAhead) continue;
    pop(pipes.values, share);
    TROWEXPANDMUL(result, result, as_column(fades[(tile - kAhead) % (kAhead + 1)]));
    TADD(result, result, share);
  }
  TROWEXPANDDIV(result, result, as_column(total));
  TSTORE(Rows<float, kSide / 2>(out + get_subblockid() * kElements / 2), result);
}

__global__ __mix__(1, 2) void attend(half* q, half* k, half* v, float* out, Slots* all_slots, int queries, int keys) {
  Slots& slots = all_slots[get_block_idx()];
  Pipes pipes{{slots.scores, 0, 0}, {slots.weights, 0, 0}, {slots.values, 0, 0}};
  for (std::int64_t first = get_block_idx() * kSide; first < queries; first += get_block_num() * kSide) {
    if ASCEND_IS_AIC {
      multiply(pipes, q + first * kSide, k, v, keys / kSide);
    } else {
      weigh(pipes, out + first * kSide, keys / kSide);
    }
  }
}

std::vector<half> random_rows(std::int64_t rows, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<half> values(rows * kSide);
  for (half& value : values) value = normal(random);
  return values;
}

bool is_right(const float* out, const half* query, const std::vector<half>& k, const std::vector<half>& v) {
  std::vector<double> sums(kSide);
  double total = 0;
  for (std::size_t first = 0; first < k.size(); first += kSide) {
    double score = 0;
    for (int at = 0; at < kSide; ++at) score += float{query[at]} * float{k[first + at]};
    const double weight = std::exp(score / std::sqrt(kSide));
    total += weight;
    for (int at = 0; at < kSide; ++at) sums[at] += weight * float{v[first + at]};
  }
  return std::equal(sums.begin(), sums.end(), out,
                    [&](double sum, float got) { return std::abs(sum / total - got) < 1e-3; });
}

int main(int argc, char** argv) try {
  const int queries = argc == 3 ? std::stoi(argv[1]) : 0;
  const int keys = argc == 3 ? std::stoi(argv[2]) : 0;
  if (queries <= 0 || keys <= 0 || queries % kSide != 0 || keys % kSide != 0)
    throw std::invalid_argument("usage: flash_attention QUERIES KEYS, both multiples of 128");
  ops::check(aclrtSetDevice(0), "aclrtSetDevice");
  const std::vector q = random_rows(queries, 1);
  const std::vector k = random_rows(keys, 2);
  const std::vector v = random_rows(keys, 3);
  const ops::DeviceArray<half> on_device[] = {ops::DeviceArray(q), ops::DeviceArray(k), ops::DeviceArray(v)};
  const ops::DeviceArray<float> out(q.size());
  const ops::DeviceArray<Slots> slots(kBlocks);
  const ops::Stream stream;
  print_seconds("tilepod", best_seconds(3, [&] {
                  attend<<<kBlocks, nullptr, stream.get()>>>(on_device[0].data(), on_device[1].data(),
                                                             on_device[2].data(), out.data(), slots.data(), queries,
                                                             keys);
                  stream.synchronize();
                }));
  const std::vector result = out.read();
  for (std::int64_t row = 0; row < queries; row += 61) {
    if (!is_right(&result[row * kSide], &q[row * kSide], k, v)) throw std::runtime_error("the result is wrong");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
