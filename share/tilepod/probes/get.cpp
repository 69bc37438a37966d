// get IS_ASYNC BYTES: one core reads a peer's window, once to warm up and then between two reads of its clock.
#include <pto/comm/async/sdma/sdma_workspace_manager.hpp>

#include "probe.hpp"
#include "tilepod/ops/parts/views.hpp"
#include "tilepod/ops/team.hpp"

namespace {

/// `workspace` is null for TGET, which passes through one tile of 4 KiB.
__global__ __vector__ AICORE void get(__gm__ float* to, __gm__ float* from, int64_t count, __gm__ uint8_t* workspace) {
  constexpr int kTileFloats = 1024;
  ops::Rows<float> dst = ops::row_at(to, count);
  ops::Rows<float> src = ops::row_at(from, count);
  pto::Tile<pto::TileType::Vec, uint8_t, 1, pto::comm::sdma::UB_ALIGN_SIZE> scratch;
  pto::TASSIGN(scratch, 0);
  pto::comm::AsyncSession session;
  if (workspace != nullptr && !pto::comm::BuildAsyncSession(scratch, workspace, session)) trap();
  for (int launch = 0; launch < 2; ++launch) {
    if (workspace != nullptr) {
      pto::comm::TGET_ASYNC(dst, src, session).Wait(session);
    } else {
      ops::VecTile<float, 1, kTileFloats> tile(1, ops::smaller(count, kTileFloats));
      pto::TASSIGN(tile, 0);
      pto::comm::TGET(dst, src, tile);
    }
    pipe_barrier(PIPE_ALL);
    get_sys_cnt();
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    int32_t devices[] = {0, 1};
    HcclComm comms[2] = {};
    ops::check(HcclCommInitAll(2, devices, comms), "HcclCommInitAll");
    const ops::Peers peers = ops::open_windows(comms[0], stream.get());
    pto::comm::sdma::SdmaWorkspaceManager engine;
    if (!engine.Init()) throw ops::Error("there is no workspace for SDMA");
    get<<<1, nullptr, stream.get()>>>(reinterpret_cast<float*>(peers.windows[0]),
                                      reinterpret_cast<float*>(peers.windows[1]), given.at(1) / 4,
                                      static_cast<uint8_t*>(given.at(0) != 0 ? engine.GetWorkspaceAddr() : nullptr));
    stream.synchronize();
  });
}
