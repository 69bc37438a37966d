// Does one kind of work COUNT times, to show how the tools' cost grows: growth KIND COUNT.
#include <string>
#include <tilepod/ops/device.hpp>
#include <tilepod/ops/parts.hpp>
#include <tilepod/testing.hpp>

namespace ops = tilepod::ops;

namespace {

constexpr int kRows = 16;
constexpr int kCols = 8;

template <ops::Transfer kHow>
__global__ __vector__ AICORE void move_strips(__gm__ float* dst, __gm__ float* src, int count, int step) {
  const int64_t pitch = kCols + int64_t{count} * step;
  ops::VecTile<float, kRows, kCols> tile(kRows, kCols);
  pto::TASSIGN(tile, 0);
  for (int64_t strip = 0; strip < count; ++strip) {
    auto from = ops::rows_at(src + strip * step, kRows, kCols, pitch);
    auto to = ops::rows_at(dst + strip * step, kRows, kCols, pitch);
    if (kHow == ops::Transfer::Put || strip == 0) {
      pipe_barrier(PIPE_ALL);
      pto::TLOAD(tile, from);
      pipe_barrier(PIPE_ALL);
    }
    constexpr auto kAtomic = kHow == ops::Transfer::Put ? pto::AtomicType::AtomicNone : pto::AtomicType::AtomicAdd;
    pto::TSTORE<decltype(tile), decltype(to), kAtomic>(to, tile);
  }
}

__global__ __vector__ AICORE void do_nothing() {}

void work(const std::string& kind, int count) {
  ops::check(aclrtSetDevice(0), "aclrtSetDevice");
  const std::vector<float> zeros(size_t{kRows} * kCols * (kind == "strips" ? count + 1 : 1));
  const ops::DeviceArray<float> src(zeros);
  const ops::DeviceArray<float> dst(zeros);
  if (kind == "strips") move_strips<ops::Transfer::Put><<<1>>>(dst.data(), src.data(), count, kCols);
  if (kind == "atomics") move_strips<ops::Transfer::AtomicAdd><<<1>>>(dst.data(), src.data(), count, 0);
  for (int done = 0; kind == "streams" && done < count; ++done) {
    const ops::Stream stream;
    const ops::DeviceArray<float> own(zeros);
    move_strips<ops::Transfer::Put><<<1, nullptr, stream.get()>>>(own.data(), src.data(), 1, 0);
    stream.synchronize();
  }
  for (int done = 0; kind == "tests" && done < count; ++done)
    tilepod::testing::run_on_ranks(8, [](auto& rank) { do_nothing<<<1, nullptr, rank.stream()>>>(); });
  ops::check(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
}

}  // namespace

int main(int /*argc*/, char** argv) try { work(argv[1], std::stoi(argv[2])); } catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
