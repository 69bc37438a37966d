// copy STORES CORES ROWS ROW_BYTES GAP_BYTES ROUNDS: each core copies the same bytes again and again, and waits each
// time.
#include "probe.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace {

struct Copying {
  uint8_t* memory;
  bool stores;
  int64_t rows;
  int64_t row_bytes;
  int64_t pitch;
  int64_t rounds;
};

constexpr int64_t kBytesForCore = 1 << 17;

__global__ __vector__ AICORE void copy(Copying work) {
  // The rows of a tile are 512 bytes apart, and a single one may run on.
  ops::VecTile<uint8_t, 128, 512> rows(work.rows, ops::smaller(work.row_bytes, 512));
  ops::VecTile<uint8_t, 1, 65536> row(1, work.row_bytes);
  pto::TASSIGN(rows, 0);
  pto::TASSIGN(row, 0);
  ops::Rows<uint8_t> global =
      ops::rows_at(work.memory + get_block_idx() * kBytesForCore, work.rows, work.row_bytes, work.pitch);
  const auto copy_with = [&](auto& tile) {
    work.stores ? void(pto::TSTORE(global, tile)) : void(pto::TLOAD(tile, global));
    pipe_barrier(PIPE_ALL);
  };
  for (int64_t round = -1; round < work.rounds; ++round) {
    if (round == 0) get_sys_cnt();
    work.rows > 1 ? copy_with(rows) : copy_with(row);
  }
  get_sys_cnt();
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const ops::DeviceArray<uint8_t> memory(given.at(1) * kBytesForCore);
    copy<<<given.at(1), nullptr, stream.get()>>>(
        {memory.data(), given.at(0) != 0, given.at(2), given.at(3), given.at(3) + given.at(4), given.at(5)});
    stream.synchronize();
  });
}
