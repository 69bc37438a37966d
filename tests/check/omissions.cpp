// omissions NAME: one block computes a row and hands it to another, without the synchronisation of that name.
#include <cstdio>
#include <numeric>
#include <string>
#include <tilepod/ops/device.hpp>
#include <tilepod/ops/parts.hpp>

namespace {

namespace ops = tilepod::ops;
constexpr int kFloats = 64;
using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, kFloats>, pto::Stride<1, 1, 1, kFloats, 1>>;
using RowTile = pto::Tile<pto::TileType::Vec, float, 1, kFloats>;

std::string omitted;
#define UNLESS(name, ...) (omitted == #name ? void() : void((__VA_ARGS__)))
#define ORDER(from, to) (set_flag(from, to, EVENT_ID3), wait_flag(from, to, EVENT_ID3))

void produce(float* input, float* middle, float* factor, int32_t* ready) {
  RowTile tile;
  pto::TASSIGN(tile, 0);
  pto::TLOAD(tile, Row(input));
  UNLESS(load_to_vector, ORDER(PIPE_MTE2, PIPE_V));
  pto::TADDS(tile, tile, 1.0F);
  UNLESS(vector_to_vector, pipe_barrier(PIPE_V));
  pto::TMULS(tile, tile, 2.0F);
  if (omitted == "order_of_set_and_wait") {
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID3);
    pto::TSTORE(Row(middle), tile);
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID3);
  } else {
    UNLESS(vector_to_store, ORDER(PIPE_V, PIPE_MTE3));
    pto::TSTORE(Row(middle), tile);
  }
  UNLESS(store_to_load, ORDER(PIPE_MTE3, PIPE_MTE2));
  if (omitted != "signal_overtakes_store") pto::TLOAD(tile, Row(input));
  *factor = 3;
  UNLESS(dirty_line, dcci(factor, SINGLE_CACHE_LINE));
  UNLESS(signal_overtakes_store, ops::finish_transfers());
  ops::set_signal(ready, 1);
  // The end of the kernel would write the line back.
  ops::await_signal(ready, ops::WaitCmp::EQ, 2);
}

void consume(float* middle, float* output, float* factor, int32_t* ready) {
  RowTile tile;
  pto::TASSIGN(tile, 0);
  const float neighbour = factor[1];
  ops::await_signal(ready, ops::WaitCmp::EQ, 1);
  UNLESS(stale_line, dcci(factor, SINGLE_CACHE_LINE));
  pto::TLOAD(tile, Row(middle));
  ORDER(PIPE_MTE2, PIPE_V);
  pto::TMULS(tile, tile, *factor + neighbour);
  UNLESS(vector_to_scalar, ORDER(PIPE_V, PIPE_S));
  tile.SetValue(0, tile.GetValue(1));
  UNLESS(scalar_to_vector, ORDER(PIPE_S, PIPE_V));
  pto::TADDS(tile, tile, 1.0F);
  ORDER(PIPE_V, PIPE_MTE3);
  pto::TSTORE(Row(output), tile);
  ops::finish_transfers();
  ops::set_signal(ready, 2);
}

__global__ __vector__ AICORE void pass_on(float* rows, int32_t* ready) {
  const auto row = [rows](int index) { return rows + index * kFloats; };
  get_block_idx() == 1 ? produce(row(0), row(1), row(3), ready) : consume(row(1), row(2), row(3), ready);
}

}  // namespace

int main(int argc, char** argv) try {
  omitted = argv[argc - 1];
  aclInit(nullptr);
  aclrtSetDevice(0);
  std::vector<float> values(4 * kFloats);
  std::iota(values.begin(), values.begin() + kFloats, 1.0F);
  const ops::DeviceArray<float> rows(values);
  const ops::DeviceArray<int32_t> ready(std::vector<int32_t>(16));
  pass_on<<<2, nullptr, nullptr>>>(rows.data(), ready.data());
  aclrtSynchronizeDevice();
  const std::vector<float> output = ops::download(rows.data() + 2 * kFloats, kFloats);
  bool is_right = true;
  for (int index = 0; index < kFloats; ++index) is_right &= output[index] == (values[std::max(index, 1)] + 1) * 6 + 1;
  std::printf("%s %g\n", is_right ? "right" : "wrong", std::accumulate(output.begin(), output.end(), 0.0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
