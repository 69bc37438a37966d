// The benchmark of put and get. Every rank puts to the next, or gets from the one before.
#include <pto/comm/async/sdma/sdma_workspace_manager.hpp>

#include "runner.hpp"
#include "tilepod/ops/parts/copy.hpp"

namespace tilepod::bench {
namespace {

struct Copy {
  Element* dst;
  Element* src;
  int64_t count;
  bool is_put;
  Method method;
  uint8_t* workspace;
};

AICORE void copy_with_engine(const Copy& copy, ops::Rows<Element> dst, ops::Rows<Element> src) {
  pto::Tile<pto::TileType::Vec, uint8_t, 1, pto::comm::sdma::UB_ALIGN_SIZE> scratch;
  pto::TASSIGN(scratch, 0);
  pto::comm::AsyncSession session;
  if (!pto::comm::BuildAsyncSession(scratch, copy.workspace, session)) trap();
  (copy.is_put ? pto::comm::TPUT_ASYNC(dst, src, session) : pto::comm::TGET_ASYNC(dst, src, session)).Wait(session);
}

__global__ __vector__ AICORE void transfer(Copy copy) {
  const ops::Range own = ops::split_evenly(copy.count, get_block_num(), get_block_idx(), 512 / sizeof(Element));
  if (own.count == 0) return;
  ops::Rows<Element> dst = ops::row_at(copy.dst + own.first, own.count);
  ops::Rows<Element> src = ops::row_at(copy.src + own.first, own.count);
  if (copy.method == Method::Async) return copy_with_engine(copy, dst, src);
  ops::internal::CopyTiles<Element, 1> tiles(1, own.count);
  if (copy.method == Method::SingleTile) {
    copy.is_put ? pto::comm::TPUT(dst, src, tiles.ping) : pto::comm::TGET(dst, src, tiles.ping);
  } else {
    copy.is_put ? pto::comm::TPUT(dst, src, tiles.ping, tiles.pong) : pto::comm::TGET(dst, src, tiles.ping, tiles.pong);
  }
}

class Transfers {
 public:
  Transfers(const Request& request, ops::Team& team)
      : request_(request),
        team_(team),
        src_(team.allocate<Element>(largest_size(request) / sizeof(Element))),
        dst_(team.allocate<Element>(largest_size(request) / sizeof(Element))) {
    if (!engine_.Init()) throw ops::Error("there is no workspace for SDMA");
  }

  Row row_of(int64_t size) {
    const auto count = static_cast<int64_t>(size / sizeof(Element));
    const auto bytes = static_cast<int64_t>(count * sizeof(Element));
    const int next = (team_.rank() + 1) % team_.size();
    const int before = (team_.rank() + team_.size() - 1) % team_.size();
    const bool is_put = request_.subject == Subject::Put;
    const Copy copy{ops::on_peer(team_.peers(), dst_, is_put ? next : team_.rank()),
                    ops::on_peer(team_.peers(), src_, is_put ? team_.rank() : before),
                    count,
                    is_put,
                    request_.method,
                    static_cast<uint8_t*>(engine_.GetWorkspaceAddr())};
    const auto values_of = [count](int rank) {
      return repeating<Element>(count, [rank](int64_t at) { return pattern(rank, at); });
    };
    const auto prepare = [&] {
      spoil(dst_, count);
      ops::upload(src_, values_of(team_.rank()));
    };
    const auto launch = [&] { transfer<<<std::max(request_.blocks, 1), nullptr, team_.stream()>>>(copy); };
    const auto check = [&] { return count_wrong(dst_, values_of(before)); };
    return {bytes, count, measure(request_, team_, {bytes, 1, prepare, launch, check}), {}, 0};
  }

 private:
  const Request& request_;
  const ops::Team& team_;
  Element* src_;
  Element* dst_;
  pto::comm::sdma::SdmaWorkspaceManager engine_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::Transfers>(argc, argv); }
