// Runs the fused GEMM and AllReduce, verifies it on every rank and prints its speed.
#include <algorithm>
#include <cinttypes>

#include "../common/gemm_data.hpp"
#include "../common/rank.hpp"
#include "gemm_allreduce.hpp"

namespace {

/// Half holds whole numbers exactly up to 2048, which sums of this many products stay far below.
constexpr int64_t kMaxTotalDepth = 1 << 18;

bool parse_shape(const char* text, int ranks, GemmShape& shape) {
  char extra = 0;
  return std::sscanf(text, "%9" SCNd64 "x%9" SCNd64 "x%9" SCNd64 "%c", &shape.m, &shape.n, &shape.k, &extra) == 3 &&
         std::min({shape.m, shape.n, shape.k}) > 0 && shape.n % 16 == 0 && shape.k % kPanelDepth == 0 &&
         shape.k * ranks <= kMaxTotalDepth;
}

double seconds_for(const GemmAllReduce& work, const Rank& rank) {
  aclrtStream reduce_stream = nullptr;
  CHECK(aclrtCreateStream(&reduce_stream));
  Rank::barrier();
  const double start = MPI_Wtime();
  launch_multiply(work, rank.stream());
  launch_reduce(work, reduce_stream);
  rank.synchronize();
  CHECK(aclrtSynchronizeStream(reduce_stream));
  Rank::barrier();
  const double seconds = MPI_Wtime() - start;
  CHECK(aclrtDestroyStream(reduce_stream));
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {
  Rank rank(&argc, &argv);
  GemmShape shape{5416, 1408, 6144};
  if (argc > 2 || (argc == 2 && !parse_shape(argv[1], rank.count(), shape))) {
    if (rank.id() == 0) {
      std::fprintf(stderr, "usage: %s [MxNxK], with N a multiple of 16, and K a multiple of %d up to %" PRId64 "\n",
                   argv[0], kPanelDepth, kMaxTotalDepth / rank.count());
    }
    return 2;
  }

  GemmData data(shape, rank.id());
  MPI_Allreduce(MPI_IN_PLACE, data.expected.data(), shape.m, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  const DeviceArray<uint16_t> product(shape.m * shape.n);
  const DeviceArray<int32_t> multiplied(block_count(shape) * kSignalPitch);
  const GemmAllReduce work{shape,
                           data.a.data(),
                           data.b.data(),
                           product.data(),
                           multiplied.data(),
                           rank.windows(),
                           rank.take_from_window<uint16_t>(product.size()),
                           rank.take_from_window<int32_t>(multiplied.size()),
                           rank.take_from_window<int32_t>(kSignalPitch)};

  const double seconds = seconds_for(work, rank);
  int64_t wrong_rows = data.count_wrong_rows(work.sum);
  MPI_Allreduce(MPI_IN_PLACE, &wrong_rows, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank.id() == 0) {
    std::printf("GEMM+AllReduce %" PRId64 "x%" PRId64 "x%" PRId64 " on %d ranks of %d cube and %d vector blocks\n",
                shape.m, shape.n, shape.k, rank.count(), kCubeBlocks, kVectorBlocks);
    std::printf("%s: %" PRId64 " wrong rows\n", wrong_rows == 0 ? "verified" : "FAILED", wrong_rows);
    std::printf("%.3f s, %.1f GFLOPS\n", seconds, 2e-9 * shape.m * shape.n * shape.k * rank.count() / seconds);
  }
  return wrong_rows == 0 ? 0 : 1;
}
